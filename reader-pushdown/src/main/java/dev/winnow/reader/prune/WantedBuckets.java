package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.value.BucketHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the hash buckets of a layout that can hold a row that passes a filter. */
public final class WantedBuckets {
  /** With this many keys for each bucket, hardly any bucket is left out. */
  private static final int MAX_KEYS_A_BUCKET = 16;

  private final Layout layout;

  private WantedBuckets(Layout layout) {
    this.layout = layout;
  }

  public static BitSet of(Filter filter, Layout layout) {
    WantedBuckets wanted = new WantedBuckets(layout);
    return layout.distributionKey().isEmpty() ? wanted.all() : wanted.under(filter, Map.of());
  }

  /** The outer map holds the values to which the enclosing conjunctions limit each key column. */
  private BitSet under(Filter filter, Map<Integer, ValueSet> outer) {
    Map<Integer, ValueSet> limits = new HashMap<>(outer);
    for (Filter part : filter.conjuncts()) {
      if (part instanceof Filter.In in && in.term() instanceof Term.Column column) {
        limits.merge(column.fieldId(), in.values(), ValueSet::intersect);
      }
    }
    BitSet buckets = hashAll(limits);
    for (Filter part : filter.conjuncts()) {
      if (part instanceof Filter.Or any) {
        BitSet either = new BitSet();
        any.parts().forEach(branch -> either.or(under(branch, limits)));
        buckets.and(either);
      }
    }
    return buckets;
  }

  private BitSet hashAll(Map<Integer, ValueSet> limits) {
    List<Integer> hashes = List.of(BucketHash.SEED);
    for (Term.Column column : layout.distributionKey()) {
      int limit = MAX_KEYS_A_BUCKET * layout.bucketCount() / Math.max(1, hashes.size());
      List<@Nullable Value> keys = keys(limits.get(column.fieldId()), column, limit);
      if (keys == null) {
        return all();
      }
      List<Integer> longer = new ArrayList<>();
      for (int hash : hashes) {
        keys.forEach(key -> longer.add(BucketHash.mix(hash, column.type(), key)));
      }
      hashes = longer;
    }
    BitSet buckets = new BitSet();
    hashes.forEach(hash -> buckets.set(BucketHash.bucket(hash, layout.bucketCount())));
    return buckets;
  }

  private static @Nullable List<@Nullable Value> keys(
      @Nullable ValueSet values, Term.Column column, int limit) {
    if (values == null || !hasHashedForm(values, column)) {
      return null;
    }
    List<Value> points = values.points(limit);
    if (points == null) {
      return null;
    }
    List<@Nullable Value> keys = new ArrayList<>(points);
    if (values.hasNull()) {
      keys.add(null);
    }
    return keys;
  }

  /** A decimal key that was widened past 18 digits no longer has the form that was hashed. */
  static boolean hasHashedForm(ValueSet values, Term.Column key) {
    return values.kind() == ValueKind.of(key.type());
  }

  private BitSet all() {
    BitSet buckets = new BitSet();
    buckets.set(0, Math.max(1, layout.bucketCount()));
    return buckets;
  }
}
