package dev.winnow.reader.aggregate;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/** Sums floats as doubles, in the order of the rows. */
final class FloatSums implements Accumulator {
  private double[] sums = new double[0];
  private boolean[] hasValue = new boolean[0];

  @Override
  public void resize(int groups) {
    sums = Arrays.copyOf(sums, groups);
    hasValue = Arrays.copyOf(hasValue, groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    long[] values = ((LongVector) vector.flatten()).values();
    for (int row = 0; row < groups.length; row++) {
      if (!vector.isNull(row)) {
        sums[groups[row]] += SortableDouble.decode(values[row]);
        hasValue[groups[row]] = true;
      }
    }
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    if (hasValue[group]) {
      ((VectorBuilder.Longs) results).append(SortableDouble.encode(sums[group]));
    } else {
      results.appendNull();
    }
  }
}
