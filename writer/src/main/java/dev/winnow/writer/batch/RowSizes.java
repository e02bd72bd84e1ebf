package dev.winnow.writer.batch;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;

/** The bytes that rows take in memory when nothing is shared or encoded. */
public final class RowSizes {
  /** A long, a start and a length, or a list's offset; and a null flag. */
  private static final int SLOT_BYTES = 9;

  private RowSizes() {}

  public static long total(Vector vector) {
    long total = (long) SLOT_BYTES * vector.size();
    if (vector instanceof StructVector struct) {
      return vector.size() + struct.fields().stream().mapToLong(RowSizes::total).sum();
    } else if (vector instanceof ListVector lists) {
      total += total(lists.elements());
    } else if (vector.flatten() instanceof BytesVector bytes) {
      for (int row = 0; row < bytes.size(); row++) {
        total += bytes.lengths()[row];
      }
    }
    return total;
  }

  public static long[] each(Vector vector) {
    long[] sizes = new long[vector.size()];
    add(vector, sizes);
    return sizes;
  }

  private static void add(Vector vector, long[] sizes) {
    int slot = vector instanceof StructVector ? 1 : SLOT_BYTES;
    for (int row = 0; row < sizes.length; row++) {
      sizes[row] += slot;
    }
    if (vector instanceof StructVector struct) {
      struct.fields().forEach(field -> add(field, sizes));
    } else if (vector instanceof ListVector lists) {
      long[] elements = each(lists.elements());
      for (int row = 0; row < sizes.length; row++) {
        for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
          sizes[row] += elements[i];
        }
      }
    } else if (vector.flatten() instanceof BytesVector bytes) {
      for (int row = 0; row < sizes.length; row++) {
        sizes[row] += bytes.lengths()[row];
      }
    }
  }
}
