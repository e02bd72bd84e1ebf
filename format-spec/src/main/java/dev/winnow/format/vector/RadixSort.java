package dev.winnow.format.vector;

/**
 * Sorts rows by signed long keys, stably. Each pass splits on the highest bits in which the keys of
 * its range differ, so narrow and clustered keys take few passes, and ordered ones none.
 */
final class RadixSort {
  private static final int MAX_DIGIT_BITS = 11;
  private static final int INSERTION_ROWS = 32;

  private final long[] keys;
  private final int[] rows;
  private long[] movedKeys = new long[0];
  private int[] movedRows = new int[0];

  /** Sorts these two parallel arrays in place. */
  RadixSort(long[] keys, int[] rows) {
    this.keys = keys;
    this.rows = rows;
  }

  void sort(int from, int to) {
    if (to - from <= INSERTION_ROWS) {
      insertionSort(from, to);
      return;
    }
    long min = keys[from];
    long max = min;
    boolean ordered = true;
    for (int i = from + 1; i < to; i++) {
      ordered &= keys[i] >= max;
      min = Math.min(min, keys[i]);
      max = Math.max(max, keys[i]);
    }
    if (ordered) {
      return;
    }
    int rangeBits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    int digitBits = Math.min(MAX_DIGIT_BITS, 31 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, rangeBits - digitBits);
    int[] ends = scatter(from, to, min, shift, 1 << (rangeBits - shift));
    for (int digit = 0, start = 0; shift > 0 && digit < ends.length; start = ends[digit++]) {
      if (ends[digit] - start > 1) {
        sort(from + start, from + ends[digit]);
      }
    }
  }

  /** Orders a range by one digit, and returns where each digit's rows end within the range. */
  private int[] scatter(int from, int to, long min, int shift, int digits) {
    int count = to - from;
    if (movedKeys.length < count) {
      movedKeys = new long[count];
      movedRows = new int[count];
    }
    int[] next = new int[digits + 1];
    for (int i = from; i < to; i++) {
      next[(int) ((keys[i] - min) >>> shift) + 1]++;
    }
    for (int digit = 0; digit < digits; digit++) {
      next[digit + 1] += next[digit];
    }
    for (int i = from; i < to; i++) {
      int at = next[(int) ((keys[i] - min) >>> shift)]++;
      movedKeys[at] = keys[i];
      movedRows[at] = rows[i];
    }
    System.arraycopy(movedKeys, 0, keys, from, count);
    System.arraycopy(movedRows, 0, rows, from, count);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long key = keys[i];
      int row = rows[i];
      int at = i;
      for (; at > from && keys[at - 1] > key; at--) {
        keys[at] = keys[at - 1];
        rows[at] = rows[at - 1];
      }
      keys[at] = key;
      rows[at] = row;
    }
  }
}
