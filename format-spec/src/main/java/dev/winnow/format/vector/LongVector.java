package dev.winnow.format.vector;

import dev.winnow.format.value.Value;
import org.jspecify.annotations.Nullable;

/** Values of kind {@code LONG}. */
public final class LongVector extends Vector {
  private final long[] values;

  public LongVector(int size, boolean @Nullable [] nulls, long[] values) {
    super(size, nulls);
    this.values = values;
  }

  public long[] values() {
    return values;
  }

  @Override
  public LongVector take(int[] rows, int count) {
    return take(rows, count, takeNulls(rows, count));
  }

  LongVector take(int[] rows, int count, boolean @Nullable [] nulls) {
    long[] taken = new long[count];
    for (int i = 0; i < count; i++) {
      taken[i] = values[rows[i]];
    }
    return new LongVector(count, nulls, taken);
  }

  @Override
  public @Nullable Value value(int row) {
    return isNull(row) ? null : Value.of(values[row]);
  }

  @Override
  public long retainedBytes() {
    return nullBytes() + (long) Long.BYTES * values.length;
  }
}
