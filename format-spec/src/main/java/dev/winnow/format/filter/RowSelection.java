package dev.winnow.format.filter;

import org.roaringbitmap.RoaringBitmap;

/**
 * What is known of which rows of one file match: those that possibly do and, among them, those that
 * certainly do. The bitmaps may be shared with a cache, and are never changed.
 */
public record RowSelection(RoaringBitmap possible, RoaringBitmap certain) {
  private static final RoaringBitmap NO_ROWS = new RoaringBitmap();
  public static final RowSelection NONE = exactly(NO_ROWS);

  public static RowSelection exactly(RoaringBitmap rows) {
    return new RowSelection(rows, rows);
  }

  /** No row outside these matches. */
  public static RowSelection atMost(RoaringBitmap rows) {
    return new RowSelection(rows, NO_ROWS);
  }

  public static RowSelection all(int rowCount) {
    return exactly(RoaringBitmap.bitmapOfRange(0, rowCount));
  }

  /** Any row may match. */
  public static RowSelection unknown(int rowCount) {
    return atMost(RoaringBitmap.bitmapOfRange(0, rowCount));
  }

  public boolean isEmpty() {
    return possible.isEmpty();
  }

  /** The number of rows that possibly match. */
  public int count() {
    return possible.getCardinality();
  }

  public boolean isExact() {
    return isShared() || certain.getCardinality() == count();
  }

  /** The rows that match both predicates. */
  public RowSelection and(RowSelection other) {
    RoaringBitmap both = intersection(possible, other.possible);
    return isShared() && other.isShared()
        ? exactly(both)
        : new RowSelection(both, intersection(certain, other.certain));
  }

  /** The rows that match either predicate. */
  public RowSelection or(RowSelection other) {
    RoaringBitmap either = union(possible, other.possible);
    return isShared() && other.isShared()
        ? exactly(either)
        : new RowSelection(either, union(certain, other.certain));
  }

  /** Adds what another source knows about the same predicate. */
  public RowSelection refine(RowSelection other) {
    if (isShared() || other.isShared()) {
      return isShared() ? this : other;
    }
    return new RowSelection(intersection(possible, other.possible), union(certain, other.certain));
  }

  /** Exact by construction, which is known without counting. */
  @SuppressWarnings("ReferenceEquality")
  private boolean isShared() {
    return possible == certain;
  }

  private static RoaringBitmap intersection(RoaringBitmap left, RoaringBitmap right) {
    if (left.isEmpty() || right.isEmpty()) {
      return NO_ROWS;
    }
    if (spans(left, right)) {
      return right;
    }
    return spans(right, left) ? left : RoaringBitmap.and(left, right);
  }

  /** A cheap test for the common case that one side is a whole file, which spares a copy. */
  private static boolean spans(RoaringBitmap whole, RoaringBitmap part) {
    return whole.contains(part.first(), part.last() + 1L);
  }

  private static RoaringBitmap union(RoaringBitmap left, RoaringBitmap right) {
    if (left.isEmpty() || right.isEmpty()) {
      return left.isEmpty() ? right : left;
    }
    return RoaringBitmap.or(left, right);
  }
}
