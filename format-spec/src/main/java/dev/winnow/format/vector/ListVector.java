package dev.winnow.format.vector;

import org.jspecify.annotations.Nullable;

/**
 * Lists: row {@code i} holds the elements from {@code offsets[i]} up to {@code offsets[i + 1]}, and
 * a null row holds none. A map is a list of structs of a key and a value.
 */
public final class ListVector extends Vector {
  private final int[] offsets;
  private final Vector elements;

  public ListVector(int size, boolean @Nullable [] nulls, int[] offsets, Vector elements) {
    super(size, nulls);
    this.offsets = offsets;
    this.elements = elements;
  }

  public int[] offsets() {
    return offsets;
  }

  public Vector elements() {
    return elements;
  }

  @Override
  public ListVector take(int[] rows, int count) {
    int[] taken = new int[count + 1];
    for (int i = 0; i < count; i++) {
      taken[i + 1] = taken[i] + offsets[rows[i] + 1] - offsets[rows[i]];
    }
    int[] elementRows = new int[taken[count]];
    for (int i = 0; i < count; i++) {
      int shift = offsets[rows[i]] - taken[i];
      for (int element = taken[i]; element < taken[i + 1]; element++) {
        elementRows[element] = element + shift;
      }
    }
    return new ListVector(
        count, takeNulls(rows, count), taken, elements.take(elementRows, elementRows.length));
  }

  @Override
  public long retainedBytes() {
    return nullBytes() + (long) Integer.BYTES * offsets.length + elements.retainedBytes();
  }
}
