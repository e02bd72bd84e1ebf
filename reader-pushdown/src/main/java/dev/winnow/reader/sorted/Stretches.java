package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.io.Storage;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.rows.FileSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts the values of a key into ranges whose entries a task can hold, judged by granule bounds. */
final class Stretches {
  static final long USUAL_BYTES = 8 << 20;

  /** Entries with equal keys cannot be cut apart, so a stretch may grow to this. */
  static final long MAX_BYTES = 64 << 20;

  private static final int SAMPLES_A_STRETCH = 16;

  private Stretches() {}

  /**
   * Ascending ranges that together hold every value but null. Null if one of them, or the nulls,
   * would be too large, or the bounds cannot be read.
   */
  static @Nullable List<ValueSet> of(
      Storage storage, List<ScanPlan> plans, Term.Column key, double rowBytes) {
    long usualRows = (long) (USUAL_BYTES / rowBytes);
    Map<Value, Long> rowsFrom = new TreeMap<>();
    long nulls = 0;
    for (ScanPlan plan : plans) {
      for (FileSlice slice : plan.wholeSplit().slices()) {
        try (FileIndexes indexes = slice.file().openIndexes(storage)) {
          GranuleBounds bounds = indexes.bounds(key);
          if (bounds == null) {
            return null;
          }
          nulls += sample(slice, bounds, usualRows / SAMPLES_A_STRETCH, rowsFrom);
        }
      }
    }
    List<ValueSet> stretches = new ArrayList<>();
    ValueSet rest = ValueSet.notNull(ValueKind.of(key.type()));
    long rows = 0;
    long largest = nulls;
    for (Map.Entry<Value, Long> sample : rowsFrom.entrySet()) {
      // The two zeros tie in an ORDER BY, so they stay together.
      boolean isZero =
          SortableDouble.holds(key.type()) && sample.getKey().asLong() == SortableDouble.ZERO;
      if (rows >= usualRows && !isZero) {
        stretches.add(rest.intersect(ValueSet.below(sample.getKey())));
        rest = ValueSet.atLeast(sample.getKey());
        rows = 0;
      }
      rows += sample.getValue();
      largest = Math.max(largest, rows);
    }
    stretches.add(rest);
    return largest * rowBytes > MAX_BYTES ? null : stretches;
  }

  /** Counts a file's candidates under the least values of some granules, and returns its nulls. */
  private static long sample(
      FileSlice slice, GranuleBounds bounds, long rowsASample, Map<Value, Long> rowsFrom) {
    Candidates candidates = slice.candidates();
    int[] granules =
        candidates == null
            ? IntStream.range(0, bounds.granuleCount()).toArray()
            : Granules.touchedBy(candidates.rows(), bounds.granuleRows());
    long nulls = 0;
    long sampled = 0;
    Value least = null;
    for (int granule : granules) {
      nulls += bounds.nullCount(granule);
      if (least == null || sampled >= rowsASample) {
        least = bounds.min().value(granule);
        sampled = 0;
      }
      if (least != null) {
        long rows =
            Math.min(bounds.granuleRows(), slice.to() - (long) granule * bounds.granuleRows())
                - bounds.nullCount(granule);
        rowsFrom.merge(least, rows, Long::sum);
        sampled += rows;
      }
    }
    return nulls;
  }
}
