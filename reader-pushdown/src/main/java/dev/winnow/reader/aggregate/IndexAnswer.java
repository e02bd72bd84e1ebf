package dev.winnow.reader.aggregate;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Aggregation.Function;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The part of an aggregation over one file that its bounds and bitmaps answer without data. */
public final class IndexAnswer {
  private static final RoaringBitmap NO_ROWS = new RoaringBitmap();
  private static final Set<Function> ANSWERABLE =
      Set.of(Function.COUNT, Function.MIN, Function.MAX);

  private final @Nullable BoundsAnswer bounds;
  private final RoaringBitmap byBounds;
  private final @Nullable BitmapAnswer bitmaps;
  private final RoaringBitmap byBitmaps;

  /** The rows are those that are known to pass the filter. */
  public IndexAnswer(
      Aggregation aggregation, FileIndexes indexes, RoaringBitmap passing, int rowCount) {
    boolean isPossible =
        !passing.isEmpty()
            && aggregation.calls().stream().allMatch(call -> ANSWERABLE.contains(call.function()));
    bounds = isPossible ? BoundsAnswer.of(aggregation, indexes) : null;
    byBounds = bounds == null ? NO_ROWS : bounds.answerable(passing, rowCount);
    boolean isRest = isPossible && byBounds.getCardinality() < passing.getCardinality();
    bitmaps = isRest ? BitmapAnswer.of(aggregation, indexes) : null;
    byBitmaps = bitmaps == null ? NO_ROWS : without(passing, byBounds);
  }

  /** Those of the file's candidates that must still be read, if the bitmaps are sound. */
  public RoaringBitmap unanswered(RoaringBitmap candidates) {
    return without(without(candidates, byBounds), byBitmaps);
  }

  /** The rows that have to be looked up in bitmaps. */
  public int bitmapRows() {
    return byBitmaps.getCardinality();
  }

  /** Returns those of the file's candidates that must still be read. */
  RoaringBitmap addTo(GroupTable table, RoaringBitmap candidates) {
    if (bounds != null) {
      bounds.add(byBounds, table);
    }
    return bitmaps != null && bitmaps.add(byBitmaps, table)
        ? unanswered(candidates)
        : without(candidates, byBounds);
  }

  /** The rows to leave out are among the others, so equal counts mean that nothing is left. */
  private static RoaringBitmap without(RoaringBitmap rows, RoaringBitmap some) {
    if (some.isEmpty()) {
      return rows;
    }
    return rows.getCardinality() == some.getCardinality()
        ? NO_ROWS
        : RoaringBitmap.andNot(rows, some);
  }
}
