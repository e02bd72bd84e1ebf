package dev.winnow.reader.aggregate;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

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
    // Looking a code up takes no time beside the wait for the sum before it.
    int[] codes = vector instanceof DictionaryVector coded ? coded.codes() : null;
    Vector flat = vector instanceof DictionaryVector coded ? coded.dictionary() : vector;
    long[] values = ((LongVector) flat).values();
    boolean[] nulls = vector.nulls();
    if (sums.length == 1) {
      addToOnlyGroup(values, codes, nulls, groups.length);
      return;
    }
    for (int row = 0; row < groups.length; row++) {
      if (nulls == null || !nulls[row]) {
        sums[groups[row]] += SortableDouble.decode(values[codes == null ? row : codes[row]]);
        hasValue[groups[row]] = true;
      }
    }
  }

  /** The sum stays in a register. A null adds zero, as a branch on it would be mispredicted. */
  private void addToOnlyGroup(
      long[] values, int @Nullable [] codes, boolean @Nullable [] nulls, int count) {
    double sum = sums[0];
    long seen = 0;
    for (int row = 0; row < count; row++) {
      long keep = (nulls != null && nulls[row] ? 1L : 0L) - 1;
      sum += SortableDouble.decode(values[codes == null ? row : codes[row]] & keep);
      seen |= keep;
    }
    sums[0] = sum;
    hasValue[0] |= seen != 0;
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
