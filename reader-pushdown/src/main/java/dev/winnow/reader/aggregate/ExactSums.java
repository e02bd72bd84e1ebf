package dev.winnow.reader.aggregate;

import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Sums longs without overflow: a sum is a long that wraps, and a count of its wraps. */
final class ExactSums implements Accumulator {
  private long[] sums = new long[0];
  private long[] wraps = new long[0];
  private boolean[] hasValue = new boolean[0];

  @Override
  public void resize(int groups) {
    sums = Arrays.copyOf(sums, groups);
    wraps = Arrays.copyOf(wraps, groups);
    hasValue = Arrays.copyOf(hasValue, groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    long[] values = ((LongVector) vector.flatten()).values();
    boolean[] nulls = vector.nulls();
    for (int row = 0; row < groups.length; row++) {
      if (nulls == null || !nulls[row]) {
        int group = groups[row];
        long value = values[row];
        long sum = sums[group] + value;
        if (((sums[group] ^ sum) & (value ^ sum)) < 0) {
          wraps[group] += Long.signum(value);
        }
        sums[group] = sum;
        hasValue[group] = true;
      }
    }
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    if (!hasValue[group]) {
      results.appendNull();
      return;
    }
    // A negative low word borrows one from the high word.
    long high = wraps[group] + (sums[group] >> (Long.SIZE - 1));
    byte[] wide = ByteBuffer.allocate(WideDecimal.BYTES).putLong(high).putLong(sums[group]).array();
    VectorBuilder.Bytes bytes = (VectorBuilder.Bytes) results;
    int at = bytes.appendBlank(wide.length);
    WideDecimal.encode(wide, 0, wide.length, bytes.data(), at);
  }
}
