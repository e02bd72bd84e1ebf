package dev.winnow.format.index.kind;

import dev.winnow.format.vector.Vector;
import org.roaringbitmap.RoaringBitmap;

/**
 * A file's distinct values of a term, and the rows that hold each. All of it has been read and has
 * passed its checksums, but a list is decoded on use, and throws {@code DamagedFileException} if it
 * makes no sense. Bitmaps are shared, and must not be changed.
 */
public interface ValueRows {
  /** The values in ascending order, without null. A value's position is its code. */
  Vector values();

  RoaringBitmap rows(int code);

  RoaringBitmap nullRows();

  /** How many of the given rows hold each code; the last entry counts nulls. */
  int[] countWithin(RoaringBitmap rows);
}
