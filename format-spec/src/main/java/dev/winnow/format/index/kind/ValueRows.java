package dev.winnow.format.index.kind;

import dev.winnow.format.vector.Vector;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * A file's distinct values of a term, and the rows that hold each. All of it has been read and has
 * passed its checksums, but a list is decoded on use, and throws {@code DamagedFileException} if it
 * makes no sense.
 */
public interface ValueRows {
  /** The values in ascending order, without null. A value's position is its code. */
  Vector values();

  /** Those of the given rows that hold each code; the last entry has the nulls. */
  List<RoaringBitmap> within(RoaringBitmap rows);

  /** How many of the given rows hold each code; the last entry counts nulls. */
  int[] countWithin(RoaringBitmap rows);
}
