package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.value.BucketHash;
import dev.winnow.format.value.Value;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a list of distribution keys to those of one file's bucket. The others are not in the
 * file, yet each lies within the bounds of some granule, which would be read for nothing.
 */
final class BucketKeys implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By their ids, the layouts whose whole key is this list's column. */
  private final Map<Integer, Layout> layouts;

  private final Filter.In list;
  private transient @Nullable Map<Integer, Shares> byLayout;

  private BucketKeys(Map<Integer, Layout> layouts, Filter.In list) {
    this.layouts = layouts;
    this.list = list;
  }

  /** Null unless the leaf lists several values of a column by which files are distributed. */
  static @Nullable BucketKeys of(Filter.Leaf leaf, List<Layout> all) {
    if (!(leaf instanceof Filter.In in && in.term() instanceof Term.Column column)
        || in.values().rangeCount() < 2) {
      return null;
    }
    Map<Integer, Layout> layouts = new HashMap<>();
    for (Layout layout : all) {
      List<Term.Column> key = layout.distributionKey();
      if (key.size() == 1
          && key.get(0).fieldId() == column.fieldId()
          && WantedBuckets.hasHashedForm(in.values(), key.get(0))) {
        layouts.put(layout.id(), layout);
      }
    }
    return layouts.isEmpty() ? null : new BucketKeys(layouts, in);
  }

  /** A leaf that passes the same rows of the file as the whole list does, or null if none can. */
  synchronized Filter.@Nullable Leaf within(StoredFile file) {
    DataFileName name = DataFileName.parse(file.location());
    Layout layout = name == null ? null : layouts.get(name.layoutId());
    if (name == null || layout == null) {
      return list;
    }
    if (byLayout == null) {
      byLayout = new HashMap<>();
    }
    ValueSet own =
        byLayout
            .computeIfAbsent(layout.id(), id -> Shares.of(list.values(), layout))
            .in(name.bucket());
    return Filter.in(list.term(), own) instanceof Filter.Leaf leaf ? leaf : null;
  }

  /** Single keys by their bucket. Ranges stay whole, so that they can still cover granules. */
  private record Shares(Map<Integer, List<Value>> singles, ValueSet others) {
    static Shares of(ValueSet values, Layout layout) {
      List<Value> singles =
          IntStream.range(0, values.rangeCount())
              .mapToObj(values::range)
              .filter(range -> Objects.equals(range.end(), range.start().successor()))
              .map(ValueSet.Range::start)
              .toList();
      Type type = layout.distributionKey().get(0).type();
      return new Shares(
          singles.stream()
              .collect(
                  Collectors.groupingBy(
                      key ->
                          BucketHash.bucket(
                              BucketHash.mix(BucketHash.SEED, type, key), layout.bucketCount()))),
          values.intersect(ValueSet.of(values.kind(), singles).otherValues().withNull(true)));
    }

    ValueSet in(int bucket) {
      return ValueSet.of(others.kind(), singles.getOrDefault(bucket, List.of())).union(others);
    }
  }
}
