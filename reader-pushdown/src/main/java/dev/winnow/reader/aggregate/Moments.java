package dev.winnow.reader.aggregate;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;

/** Welford's running variance of floats. Unlike a sum of squares, it cancels no digits. */
final class Moments implements Accumulator {
  private static final int COUNT = 0;
  private static final int MEAN = 1;
  private static final int SQUARES = 2;
  private static final int PARTS = 3;

  private double[] states = new double[0];

  @Override
  public void resize(int groups) {
    states = Arrays.copyOf(states, PARTS * groups);
  }

  @Override
  public void add(Vector vector, int[] groups) {
    long[] values = ((LongVector) vector.flatten()).values();
    boolean[] nulls = vector.nulls();
    for (int row = 0; row < groups.length; row++) {
      if (nulls == null || !nulls[row]) {
        int at = PARTS * groups[row];
        states[at + COUNT]++;
        double distance = SortableDouble.decode(values[row]) - states[at + MEAN];
        double shift = distance / states[at + COUNT];
        states[at + MEAN] += shift;
        states[at + SQUARES] += distance * (distance - shift);
      }
    }
  }

  @Override
  public void appendResult(int group, VectorBuilder results) {
    VectorBuilder.Structs parts = (VectorBuilder.Structs) results;
    for (int part = 0; part < PARTS; part++) {
      ((VectorBuilder.Longs) parts.fields().get(part))
          .append(SortableDouble.encode(states[PARTS * group + part]));
    }
    parts.endStruct();
  }
}
