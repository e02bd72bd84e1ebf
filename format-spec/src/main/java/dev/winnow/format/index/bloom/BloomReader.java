package dev.winnow.format.index.bloom;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.encoding.SlicedFilter;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Narrows a file to the zones whose filter may hold one of the wanted values. */
record BloomReader(SlicedFilter filter) implements IndexReader {
  /** The hash of each value that passes the leaf, or null if they cannot be listed. */
  static @Nullable List<long[]> hashes(Filter.Leaf leaf) {
    ValueSet wanted;
    if (leaf instanceof Filter.AnyElement any) {
      wanted = any.values();
    } else if (leaf instanceof Filter.In in && in.term().type().isPrimitiveType()) {
      wanted = in.values();
    } else {
      return null;
    }
    List<Value> points = wanted.points(SlicedFilter.MAX_VALUES);
    if (points == null) {
      return null;
    }
    List<long[]> hashes = new ArrayList<>();
    points.forEach(point -> hashes.add(new long[] {KeyHash.of(point)}));
    if (wanted.hasNull()) {
      hashes.add(new long[] {KeyHash.NULL});
    }
    return hashes;
  }

  @Override
  public @Nullable RowSelection select(Probe probe) {
    List<long[]> hashes = hashes(probe.leaf());
    return hashes == null ? null : filter.select(hashes, probe);
  }

  @Override
  public long retainedBytes() {
    return filter.retainedBytes();
  }
}
