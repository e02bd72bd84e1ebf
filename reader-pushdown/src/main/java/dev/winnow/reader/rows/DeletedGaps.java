package dev.winnow.reader.rows;

import dev.winnow.reader.manifest.DeletionVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The gaps that a few deletes leave among a cursor's rows. Unbroken ranges decode fastest, so a
 * filter that drops most rows does better to test the deleted ones too.
 */
final class DeletedGaps {
  /** With one gap for so many rows at most, little is decoded and tested in vain. */
  private static final int ROWS_A_GAP = 8;

  private final RoaringBitmap rows;

  private DeletedGaps(RoaringBitmap rows) {
    this.rows = rows;
  }

  /** Null if the rows have no gaps, or many, or more than the deletes account for. */
  static @Nullable DeletedGaps among(RoaringBitmap rows, @Nullable DeletionVector deletes) {
    if (deletes == null || rows.isEmpty()) {
      return null;
    }
    int count = rows.getCardinality();
    long gaps = rows.last() - rows.first() + 1L - count;
    return gaps > 0 && gaps <= Math.min(deletes.cardinality(), count / ROWS_A_GAP)
        ? new DeletedGaps(rows)
        : null;
  }

  /** The rows after a batch, and the gaps between them. */
  RoaringBitmap spanAfter(RowBatch batch) {
    return RoaringBitmap.bitmapOfRange(batch.positions()[batch.size() - 1] + 1L, rows.last() + 1L);
  }

  /** The batch without the rows that lie in gaps; null if it has no others. */
  @Nullable RowBatch dropFrom(RowBatch batch) {
    boolean[] isWanted = new boolean[batch.size()];
    for (int row = 0; row < isWanted.length; row++) {
      isWanted[row] = rows.contains(batch.positions()[row]);
    }
    return batch.where(isWanted, true);
  }
}
