package dev.winnow.reader.aggregate;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.query.Aggregation;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Answers count, min and max with no keys from the bounds of granules whose rows all pass. */
final class BoundsAnswer {
  private final Aggregation aggregation;
  private final Map<Term, GranuleBounds> bounds;

  private BoundsAnswer(Aggregation aggregation, Map<Term, GranuleBounds> bounds) {
    this.aggregation = aggregation;
    this.bounds = bounds;
  }

  /** Null if the file's bounds cannot answer. */
  static @Nullable BoundsAnswer of(Aggregation aggregation, FileIndexes indexes) {
    if (!aggregation.keys().isEmpty()) {
      return null;
    }
    Map<Term, GranuleBounds> bounds = new HashMap<>();
    for (Aggregation.Call call : aggregation.calls()) {
      if (call.argument() != null) {
        GranuleBounds found = indexes.bounds(call.argument());
        if (found == null
            || (found.isTruncated() && call.function() != Aggregation.Function.COUNT)) {
          return null;
        }
        bounds.put(call.argument(), found);
      }
    }
    // An index that was built after a change of the granularity has other granules.
    boolean haveSameGranules =
        bounds.values().stream().mapToInt(GranuleBounds::granuleRows).distinct().count() <= 1;
    return haveSameGranules ? new BoundsAnswer(aggregation, bounds) : null;
  }

  /** Those of the passing rows that need not be read. */
  RoaringBitmap answerable(RoaringBitmap passing, int rowCount) {
    if (bounds.isEmpty() || passing.getCardinality() == rowCount) {
      return passing;
    }
    RoaringBitmap whole = new RoaringBitmap();
    int granuleRows = bounds.values().iterator().next().granuleRows();
    for (long start = 0; start < rowCount; start += granuleRows) {
      long end = Math.min(rowCount, start + granuleRows);
      if (passing.contains(start, end)) {
        whole.add(start, end);
      }
    }
    return whole;
  }

  void add(RoaringBitmap answerable, GroupTable table) {
    for (int number = 0; number < aggregation.calls().size(); number++) {
      Aggregation.Call call = aggregation.calls().get(number);
      GranuleBounds known = bounds.get(call.argument());
      int[] granules =
          known == null ? new int[0] : Granules.touchedBy(answerable, known.granuleRows());
      if (table.accumulator(number) instanceof Counts counts) {
        counts.addCount(0, answerable.getCardinality());
        for (int i = 0; known != null && i < granules.length; i++) {
          counts.addCount(0, -known.nullCount(granules[i]));
        }
      } else if (known != null) {
        Vector limits = call.function() == Aggregation.Function.MIN ? known.min() : known.max();
        table
            .accumulator(number)
            .add(limits.take(granules, granules.length), new int[granules.length]);
      }
    }
  }
}
