package dev.winnow.format.index.minmax;

import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.Objects;

/** The least and greatest value of some rows, of which at least one is not null. */
record Extremes(Value min, Value max) {
  /** A dictionary must be in ascending order. */
  static Extremes of(Vector vector, int first, int end) {
    boolean[] nulls = vector.nulls();
    if (vector instanceof LongVector longs) {
      long[] values = longs.values();
      long min = Long.MAX_VALUE;
      long max = Long.MIN_VALUE;
      for (int row = first; row < end; row++) {
        if (nulls == null || !nulls[row]) {
          min = Math.min(min, values[row]);
          max = Math.max(max, values[row]);
        }
      }
      return new Extremes(Value.of(min), Value.of(max));
    }
    if (vector instanceof DictionaryVector coded) {
      int[] codes = coded.codes();
      int min = Integer.MAX_VALUE;
      int max = 0;
      for (int row = first; row < end; row++) {
        if (nulls == null || !nulls[row]) {
          min = Math.min(min, codes[row]);
          max = Math.max(max, codes[row]);
        }
      }
      return at(coded.dictionary(), min, max);
    }
    BytesVector bytes = (BytesVector) vector;
    int min = -1;
    int max = -1;
    long minPrefix = Long.MAX_VALUE;
    long maxPrefix = Long.MIN_VALUE;
    for (int row = first; row < end; row++) {
      long prefix = prefix(bytes, row);
      // Most rows are settled here by a predictable branch, which lets cache misses overlap.
      if ((prefix <= minPrefix || prefix >= maxPrefix) && !vector.isNull(row)) {
        min = min < 0 || bytes.compare(row, bytes, min) < 0 ? row : min;
        max = max < 0 || bytes.compare(row, bytes, max) > 0 ? row : max;
        minPrefix = Math.min(minPrefix, prefix);
        maxPrefix = Math.max(maxPrefix, prefix);
      }
    }
    return at(bytes, min, max);
  }

  /** The first eight bytes, as a long in the same order. */
  private static long prefix(BytesVector bytes, int row) {
    long word = KeyHash.word(bytes.data(), bytes.starts()[row]);
    int length = bytes.lengths()[row];
    long kept = length < Long.BYTES ? word & ((1L << (Byte.SIZE * length)) - 1) : word;
    return Long.reverseBytes(kept) ^ Long.MIN_VALUE;
  }

  private static Extremes at(Vector values, int min, int max) {
    return new Extremes(
        Objects.requireNonNull(values.value(min)), Objects.requireNonNull(values.value(max)));
  }
}
