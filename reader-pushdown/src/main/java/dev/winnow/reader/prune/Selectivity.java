package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.FileEntry;
import java.util.List;
import org.apache.iceberg.types.Type;

/** Guesses the share of a file's candidate rows that pass the filters which no index settled. */
public final class Selectivity {
  /** Skew can make any guess far too low, and a join that trusted it would run out of memory. */
  private static final double MIN_SHARE = 0.1;

  private static final double UNKNOWN_SHARE = 0.5;
  private static final int FEW_POINTS = 16;
  private static final int SAMPLED_RANGES = 64;

  private Selectivity() {}

  public static double of(List<Filter> conjuncts, FileEntry file) {
    return Math.max(MIN_SHARE, share(new Filter.And(conjuncts), file));
  }

  private static double share(Filter filter, FileEntry file) {
    if (filter instanceof Filter.Or any) {
      return Math.min(1, any.parts().stream().mapToDouble(part -> share(part, file)).sum());
    }
    if (filter instanceof Filter.And all) {
      return all.parts().stream().mapToDouble(part -> share(part, file)).reduce(1, (a, b) -> a * b);
    }
    if (!(filter instanceof Filter.In in && in.term() instanceof Term.Column column)) {
      return UNKNOWN_SHARE;
    }
    ValueSet values = in.values();
    if (values.hasEveryValue()) {
      return 1;
    }
    // Columns of few values have bitmaps, so single strings that no index settled are rare.
    if (values.kind() == ValueKind.BYTES
        && !values.hasNull()
        && values.points(FEW_POINTS) != null) {
      return MIN_SHARE;
    }
    Bounds bounds = file.bounds(column);
    Value low = bounds.low();
    Value high = bounds.high();
    if (values.kind() != ValueKind.LONG || values.hasNull() || low == null || high == null) {
      return UNKNOWN_SHARE;
    }
    return shareOfSpan(values, column.type(), low.asLong(), high.asLong());
  }

  /** Takes the values to be spread evenly between the bounds. */
  private static double shareOfSpan(ValueSet values, Type type, long low, long high) {
    double covered = 0;
    int stride = 1 + values.rangeCount() / SAMPLED_RANGES;
    for (int i = 0; i < values.rangeCount(); i += stride) {
      ValueSet.Range range = values.range(i);
      long first = Math.max(low, range.start().asLong());
      long last = range.end() == null ? high : Math.min(high, range.end().asLong() - 1);
      covered += first <= last ? width(type, first, last) : 0;
    }
    double share = stride * covered / width(type, low, high);
    return share >= 0 && share <= 1 ? share : UNKNOWN_SHARE;
  }

  private static double width(Type type, long first, long last) {
    return SortableDouble.holds(type)
        ? SortableDouble.decode(last) - SortableDouble.decode(first)
        : (double) last - first + 1;
  }
}
