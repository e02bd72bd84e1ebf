package dev.winnow.format.vector;

import dev.winnow.format.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Values of kind {@code BYTES}, as slices of one array, so that a decoded page needs no copy. */
public final class BytesVector extends Vector {
  private final byte[] data;
  private final int[] starts;
  private final int[] lengths;

  public BytesVector(
      int size, boolean @Nullable [] nulls, byte[] data, int[] starts, int[] lengths) {
    super(size, nulls);
    this.data = data;
    this.starts = starts;
    this.lengths = lengths;
  }

  public byte[] data() {
    return data;
  }

  public int[] starts() {
    return starts;
  }

  public int[] lengths() {
    return lengths;
  }

  /** Orders a row against a value. */
  public int compare(int row, byte[] value) {
    return Arrays.compareUnsigned(
        data, starts[row], starts[row] + lengths[row], value, 0, value.length);
  }

  /** Orders a row against a row of this or another vector. */
  public int compare(int row, BytesVector other, int otherRow) {
    int otherStart = other.starts[otherRow];
    return Arrays.compareUnsigned(
        data,
        starts[row],
        starts[row] + lengths[row],
        other.data,
        otherStart,
        otherStart + other.lengths[otherRow]);
  }

  @Override
  public BytesVector take(int[] rows, int count) {
    return take(rows, count, takeNulls(rows, count));
  }

  BytesVector take(int[] rows, int count, boolean @Nullable [] nulls) {
    return new BytesVector(
        count, nulls, data, takeInts(starts, rows, count), takeInts(lengths, rows, count));
  }

  @Override
  public @Nullable Value value(int row) {
    return isNull(row)
        ? null
        : Value.of(Arrays.copyOfRange(data, starts[row], starts[row] + lengths[row]));
  }

  @Override
  public long retainedBytes() {
    return nullBytes() + data.length + 2L * Integer.BYTES * starts.length;
  }
}
