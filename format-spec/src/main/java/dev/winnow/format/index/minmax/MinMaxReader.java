package dev.winnow.format.index.minmax;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.Zones;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.LongVector;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Finds the zones whose bounds meet a value set, and those whose bounds lie within it. */
public final class MinMaxReader implements IndexReader {
  private final Zones zones;
  private final GranuleBounds bounds;

  /** The values that lie within the bounds of every zone, if there are any. */
  private final @Nullable Extremes common;

  MinMaxReader(Zones zones, GranuleBounds bounds) {
    this.zones = zones;
    this.bounds = bounds;
    this.common = common(bounds);
  }

  private static @Nullable Extremes common(GranuleBounds bounds) {
    if (bounds.granuleCount() == 0 || bounds.min().nulls() != null) {
      return null;
    }
    Value low = Extremes.of(bounds.min(), 0, bounds.granuleCount()).max();
    Value high = Extremes.of(bounds.max(), 0, bounds.granuleCount()).min();
    return low.compareTo(high) <= 0 ? new Extremes(low, high) : null;
  }

  public GranuleBounds bounds() {
    return bounds;
  }

  @Override
  public @Nullable RowSelection select(Probe probe) {
    ValueSet wanted = probe.leaf().envelope();
    // The usual case for a column that the rows are not ordered by: every zone is in doubt.
    if (common != null
        && wanted.overlaps(common.min(), common.max())
        && !wanted.covers(common.min(), common.max())) {
      return null;
    }
    BitSet possible = new BitSet();
    BitSet certain = new BitSet();
    if (wanted.kind() == ValueKind.LONG && wanted.rangeCount() == 1) {
      selectRange(wanted.range(0), possible, certain);
    } else if (!wanted.hasNoValue()) {
      selectAny(wanted, possible, certain);
    }
    int[] nullCounts = bounds.nullCounts();
    for (int zone = 0; zone < nullCounts.length; zone++) {
      if (nullCounts[zone] > 0) {
        boolean onlyNulls = bounds.min().isNull(zone);
        possible.set(zone, wanted.hasNull() || (!onlyNulls && possible.get(zone)));
        certain.set(zone, wanted.hasNull() && (onlyNulls || certain.get(zone)));
      }
    }
    return zones.select(possible, certain);
  }

  private void selectRange(ValueSet.Range range, BitSet possible, BitSet certain) {
    long low = range.start().asLong();
    long high = range.end() == null ? Long.MAX_VALUE : range.end().asLong() - 1;
    long[] min = ((LongVector) bounds.min()).values();
    long[] max = ((LongVector) bounds.max()).values();
    for (int zone = 0, count = bounds.granuleCount(); zone < count; zone++) {
      if (min[zone] <= high && max[zone] >= low) {
        possible.set(zone);
        if (min[zone] >= low && max[zone] <= high) {
          certain.set(zone);
        }
      }
    }
  }

  private void selectAny(ValueSet wanted, BitSet possible, BitSet certain) {
    for (int zone = 0; zone < bounds.granuleCount(); zone++) {
      Value min = bounds.min().value(zone);
      Value max = bounds.max().value(zone);
      if (wanted.overlaps(min, max)) {
        possible.set(zone);
        if (wanted.covers(min, max)) {
          certain.set(zone);
        }
      }
    }
  }

  @Override
  public long retainedBytes() {
    return bounds.min().retainedBytes() + bounds.max().retainedBytes() + 4L * zones.count();
  }
}
