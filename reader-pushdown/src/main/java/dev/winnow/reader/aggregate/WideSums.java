package dev.winnow.reader.aggregate;

import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Sums decimals of more than 18 digits exactly, in three words of two's complement. */
final class WideSums implements Accumulator {
  private long[] lows = new long[0];
  private long[] highs = new long[0];
  private long[] tops = new long[0];
  private boolean[] hasValue = new boolean[0];

  @Override
  public void resize(int groups) {
    lows = Arrays.copyOf(lows, groups);
    highs = Arrays.copyOf(highs, groups);
    tops = Arrays.copyOf(tops, groups);
    hasValue = Arrays.copyOf(hasValue, groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    BytesVector values = (BytesVector) vector.flatten();
    ByteBuffer data = ByteBuffer.wrap(values.data());
    int[] starts = values.starts();
    for (int row = 0; row < groups.length; row++) {
      if (!values.isNull(row)) {
        int group = groups[row];
        long high = data.getLong(starts[row]) ^ Long.MIN_VALUE;
        long low = data.getLong(starts[row] + Long.BYTES);
        long lowSum = lows[group] + low;
        long highSum = highs[group] + high + carry(lows[group], low, lowSum);
        tops[group] += (high >> (Long.SIZE - 1)) + carry(highs[group], high, highSum);
        lows[group] = lowSum;
        highs[group] = highSum;
        hasValue[group] = true;
      }
    }
  }

  /** The bit that an unsigned addition carried out of its top. */
  private static long carry(long left, long right, long sum) {
    return ((left & right) | ((left | right) & ~sum)) >>> (Long.SIZE - 1);
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    if (!hasValue[group]) {
      results.appendNull();
      return;
    }
    boolean fits = tops[group] == highs[group] >> (Long.SIZE - 1);
    ByteBuffer wide = ByteBuffer.allocate(WideDecimal.BYTES);
    wide.putLong((fits ? highs[group] : Long.MAX_VALUE) ^ Long.MIN_VALUE).putLong(lows[group]);
    ((VectorBuilder.Bytes) results).append(wide.array(), 0, WideDecimal.BYTES);
  }
}
