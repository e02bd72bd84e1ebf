package dev.winnow.format.vector;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Sorts row numbers by several columns, stably. It radix-sorts on a long that stands for one column
 * (or for seven bytes of it), and goes on to the next only among rows that tie.
 */
public final class RowSorter {
  private static final int CHUNK_BYTES = 7;

  /** Rows that are equal in the columns before this one, and in its first {@code offset} bytes. */
  private record Tie(int from, int to, int column, int offset) {}

  private final List<SortVector> columns;
  private final int[] rows;
  private final long[] keys;
  private final RadixSort radix;

  // Not recursion, because long values can tie to any depth.
  private final Deque<Tie> ties = new ArrayDeque<>();

  private RowSorter(List<SortVector> columns, int[] rows) {
    this.columns = columns;
    this.rows = rows;
    this.keys = new long[rows.length];
    this.radix = new RadixSort(keys, rows);
  }

  /** The row numbers from 0 to {@code rowCount} in the order of the keys. */
  public static int[] order(List<SortVector> columns, int rowCount) {
    int[] rows = new int[rowCount];
    Arrays.setAll(rows, row -> row);
    sort(columns, rows);
    return rows;
  }

  /** Puts the given row numbers in the order of the keys. */
  public static void sort(List<SortVector> columns, int[] rows) {
    if (!columns.isEmpty()) {
      RowSorter sorter = new RowSorter(columns, rows);
      sorter.addTie(0, rows.length, 0, 0);
      while (!sorter.ties.isEmpty()) {
        sorter.breakTie(sorter.ties.pop());
      }
    }
  }

  private void addTie(int from, int to, int column, int offset) {
    if (to - from > 1 && column < columns.size()) {
      ties.push(new Tie(from, to, column, offset));
    }
  }

  private void breakTie(Tie whole) {
    SortVector column = columns.get(whole.column());
    boolean[] nulls = column.values().nulls();
    Tie tie = nulls == null || whole.offset() > 0 ? whole : setNullsAside(whole, nulls);
    long flip = column.descending() ? -1 : 0;
    int offset = 0;
    if (column.values() instanceof BytesVector bytes) {
      offset = sharedPrefix(bytes, tie);
      for (int i = tie.from(); i < tie.to(); i++) {
        keys[i] = chunk(bytes, rows[i], offset) ^ flip;
      }
    } else {
      long[] values = ((LongVector) column.values()).values();
      for (int i = tie.from(); i < tie.to(); i++) {
        keys[i] = values[rows[i]] ^ flip;
      }
    }
    radix.sort(tie.from(), tie.to());
    boolean isBytes = column.values() instanceof BytesVector;
    if (isBytes || tie.column() + 1 < columns.size()) {
      for (int start = tie.from(), end = start + 1; start < tie.to(); start = end++) {
        while (end < tie.to() && keys[end] == keys[start]) {
          end++;
        }
        if (isBytes && ((keys[start] ^ flip) & 0xff) > CHUNK_BYTES) {
          addTie(start, end, tie.column(), offset + CHUNK_BYTES);
        } else {
          addTie(start, end, tie.column() + 1, 0);
        }
      }
    }
  }

  /** Moves the null rows to their end of the range, as a tie of their own, and returns the rest. */
  private Tie setNullsAside(Tie tie, boolean[] nulls) {
    boolean nullsLast = columns.get(tie.column()).descending();
    int border = tie.from();
    for (int i = tie.from(); i < tie.to(); i++) {
      keys[i] = nulls[rows[i]] == nullsLast ? 1 : 0;
      border += 1 - (int) keys[i];
    }
    radix.sort(tie.from(), tie.to());
    if (nullsLast) {
      addTie(border, tie.to(), tie.column() + 1, 0);
      return new Tie(tie.from(), border, tie.column(), 0);
    }
    addTie(tie.from(), border, tie.column() + 1, 0);
    return new Tie(border, tie.to(), tie.column(), 0);
  }

  /** How many leading bytes all values of a tie share. */
  private int sharedPrefix(BytesVector bytes, Tie tie) {
    if (tie.from() == tie.to()) {
      return 0;
    }
    byte[] data = bytes.data();
    int known = tie.offset();
    int first = bytes.starts()[rows[tie.from()]];
    int shared = bytes.lengths()[rows[tie.from()]];
    for (int i = tie.from() + 1; i < tie.to() && shared > known; i++) {
      int start = bytes.starts()[rows[i]];
      int end = start + bytes.lengths()[rows[i]];
      int mismatch = Arrays.mismatch(data, first + known, first + shared, data, start + known, end);
      shared = mismatch < 0 ? shared : known + mismatch;
    }
    return shared;
  }

  /** Seven bytes from the offset, padded with zeros, then how many remain (8 for "more"). */
  private static long chunk(BytesVector bytes, int row, int offset) {
    int start = bytes.starts()[row] + offset;
    int remaining = bytes.lengths()[row] - offset;
    long chunk = 0;
    for (int i = 0; i < CHUNK_BYTES; i++) {
      chunk = (chunk | (i < remaining ? bytes.data()[start + i] & 0xff : 0)) << Byte.SIZE;
    }
    return (chunk | Math.min(remaining, CHUNK_BYTES + 1)) ^ Long.MIN_VALUE;
  }
}
