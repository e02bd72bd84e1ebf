package dev.winnow.format.vector;

import dev.winnow.format.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column for some rows. Arrays are shared, never changed, and may be longer than
 * {@link #size()}. What they hold for a null row is unspecified but safe to look up.
 */
public abstract sealed class Vector
    permits LongVector, BytesVector, DictionaryVector, StructVector, ListVector {
  private final int size;
  private final boolean @Nullable [] nulls;

  Vector(int size, boolean @Nullable [] nulls) {
    this.size = size;
    this.nulls = nulls;
  }

  public final int size() {
    return size;
  }

  /** Which rows are null; absent only if none is. */
  public final boolean @Nullable [] nulls() {
    return nulls;
  }

  public final boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  public final int nullCount() {
    return nullCount(0, size);
  }

  public final int nullCount(int firstRow, int endRow) {
    int count = 0;
    for (int row = firstRow; nulls != null && row < endRow; row++) {
      count += nulls[row] ? 1 : 0;
    }
    return count;
  }

  /** The first {@code count} of the given rows, which may repeat and be in any order. */
  public abstract Vector take(int[] rows, int count);

  /** The same values, with a dictionary at the top level looked up. */
  public Vector flatten() {
    return this;
  }

  /** One value of an atomic vector. It allocates: loops over many rows use the arrays. */
  public @Nullable Value value(int row) {
    throw new UnsupportedOperationException("a nested value has no atomic form");
  }

  /** The heap that this vector keeps alive. */
  public abstract long retainedBytes();

  final long nullBytes() {
    return nulls == null ? 0 : nulls.length;
  }

  final boolean @Nullable [] takeNulls(int[] rows, int count) {
    if (nulls == null) {
      return null;
    }
    boolean[] taken = new boolean[count];
    for (int i = 0; i < count; i++) {
      taken[i] = nulls[rows[i]];
    }
    return taken;
  }

  static int[] takeInts(int[] values, int[] rows, int count) {
    int[] taken = new int[count];
    for (int i = 0; i < count; i++) {
      taken[i] = values[rows[i]];
    }
    return taken;
  }
}
