package dev.winnow.reader.aggregate;

import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/** Keeps the least or the greatest long. */
final class LongExtremes implements Accumulator {
  /** Inverting every bit reverses the order, so that one loop finds either extreme. */
  private final long inversion;

  private long[] greatest = new long[0];
  private boolean[] hasValue = new boolean[0];

  LongExtremes(boolean isMax) {
    inversion = isMax ? 0 : -1;
  }

  @Override
  public void resize(int groups) {
    greatest = Arrays.copyOf(greatest, groups);
    hasValue = Arrays.copyOf(hasValue, groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    long[] values = ((LongVector) vector.flatten()).values();
    for (int row = 0; row < groups.length; row++) {
      int group = groups[row];
      long value = values[row] ^ inversion;
      if ((value > greatest[group] || !hasValue[group]) && !vector.isNull(row)) {
        greatest[group] = value;
        hasValue[group] = true;
      }
    }
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    if (hasValue[group]) {
      ((VectorBuilder.Longs) results).append(greatest[group] ^ inversion);
    } else {
      results.appendNull();
    }
  }
}
