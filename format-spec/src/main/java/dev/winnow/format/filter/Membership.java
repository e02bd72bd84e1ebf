package dev.winnow.format.filter;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;

/** The loop that tests a flat vector against the cuts of a value set, chosen by their shape. */
interface Membership {
  /** A bit for each value of a span this wide still fits a core's cache. */
  int MAX_BITSET_SPAN = 1 << 23;

  /** What the result holds for a null row is unspecified. */
  boolean[] test(Vector values);

  static Membership of(ValueKind kind, Value[] cuts) {
    if (kind == ValueKind.BYTES) {
      return searchBytes(Arrays.stream(cuts).map(Value::asBytes).toArray(byte[][]::new));
    }
    long[] longs = Arrays.stream(cuts).mapToLong(Value::asLong).toArray();
    if (longs.length <= 2) {
      return range(longs[0], longs.length == 2 ? longs[1] - 1 : Long.MAX_VALUE);
    }
    long span = longs[longs.length - 1] - longs[0];
    boolean isDense =
        span > 0 && span <= Math.min(MAX_BITSET_SPAN, 1L << 16 | longs.length * 4096L);
    return isDense && longs.length % 2 == 0 ? bitset(longs, (int) span) : searchLongs(longs);
  }

  private static Membership range(long low, long high) {
    // Shifting the range to start at the least long leaves one comparison, and so no branch.
    long shift = Long.MIN_VALUE - low;
    long last = high + shift;
    return vector -> {
      long[] values = ((LongVector) vector).values();
      boolean[] members = new boolean[vector.size()];
      for (int row = 0; row < members.length; row++) {
        members[row] = values[row] + shift <= last;
      }
      return members;
    };
  }

  private static Membership bitset(long[] cuts, int span) {
    long first = cuts[0];
    long[] words = new long[span / Long.SIZE + 1];
    for (int cut = 0; cut < cuts.length; cut += 2) {
      for (int bit = (int) (cuts[cut] - first); bit < cuts[cut + 1] - first; bit++) {
        words[bit >>> 6] |= 1L << bit;
      }
    }
    return vector -> {
      long[] values = ((LongVector) vector).values();
      boolean[] members = new boolean[vector.size()];
      for (int row = 0; row < members.length; row++) {
        long offset = values[row] - first;
        int bit = offset >= 0 && offset < span ? (int) offset : span;
        members[row] = (words[bit >>> 6] >>> bit & 1) != 0;
      }
      return members;
    };
  }

  private static Membership searchLongs(long[] cuts) {
    return vector -> {
      long[] values = ((LongVector) vector).values();
      boolean[] members = new boolean[vector.size()];
      for (int row = 0; row < members.length; row++) {
        // Every row takes the same number of steps, each a conditional move.
        int last = 0;
        for (int left = cuts.length; left > 1; left -= left >>> 1) {
          int middle = last + (left >>> 1);
          last = cuts[middle] <= values[row] ? middle : last;
        }
        members[row] = cuts[last] <= values[row] && (last & 1) == 0;
      }
      return members;
    };
  }

  private static Membership searchBytes(byte[][] cuts) {
    return vector -> {
      BytesVector values = (BytesVector) vector;
      boolean[] members = new boolean[vector.size()];
      for (int row = 0; row < members.length; row++) {
        int passed = 0;
        int end = cuts.length;
        while (passed < end) {
          int middle = (passed + end) >>> 1;
          if (values.compare(row, cuts[middle]) >= 0) {
            passed = middle + 1;
          } else {
            end = middle;
          }
        }
        members[row] = (passed & 1) == 1;
      }
      return members;
    };
  }
}
