package dev.winnow.reader.data;

import java.util.stream.IntStream;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Maps rows to the granules that hold them. */
public final class Granules {
  private Granules() {}

  /** The granules that hold any of the rows, in ascending order. */
  public static int[] touchedBy(RoaringBitmap rows, int granuleRows) {
    IntStream.Builder granules = IntStream.builder();
    PeekableIntIterator positions = rows.getIntIterator();
    while (positions.hasNext()) {
      int granule = positions.next() / granuleRows;
      granules.add(granule);
      positions.advanceIfNeeded((int) Math.min(Integer.MAX_VALUE, (granule + 1L) * granuleRows));
    }
    return granules.build().toArray();
  }
}
