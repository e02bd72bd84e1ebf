package dev.winnow.format.index.kind;

import dev.winnow.format.vector.Vector;

/**
 * The least and greatest value of a term in each granule of a file. Both are null for a granule
 * that holds only nulls.
 *
 * @param isTruncated whether some bounds of long strings were cut short: they still bound the
 *     values, but need not be among them
 */
@SuppressWarnings("ArrayRecordComponent")
public record GranuleBounds(
    int granuleRows, Vector min, Vector max, int[] nullCounts, boolean isTruncated) {
  public int granuleCount() {
    return nullCounts.length;
  }

  public int nullCount(int granule) {
    return nullCounts[granule];
  }
}
