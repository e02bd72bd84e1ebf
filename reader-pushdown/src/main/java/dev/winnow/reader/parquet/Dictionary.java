package dev.winnow.reader.parquet;

import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import org.jspecify.annotations.Nullable;

/** The values of a dictionary page. */
sealed interface Dictionary {
  int size();

  /** The values of the first {@code count} codes. */
  Vector valuesOf(int[] codes, int count, boolean @Nullable [] nulls);

  long retainedBytes();

  /** In the wanted type, so that filters and groups can work on the codes. */
  record Decoded(Vector values) implements Dictionary {
    @Override
    public int size() {
      return values.size();
    }

    @Override
    public Vector valuesOf(int[] codes, int count, boolean @Nullable [] nulls) {
      return new DictionaryVector(count, nulls, codes, values);
    }

    @Override
    public long retainedBytes() {
      return values.retainedBytes();
    }
  }

  /** Numbers in their physical form, each unpacked when a row needs it. */
  record Packed(PackedLongs numbers) implements Dictionary {
    @Override
    public int size() {
      return numbers.size();
    }

    @Override
    public Vector valuesOf(int[] codes, int count, boolean @Nullable [] nulls) {
      long[] values = new long[count];
      for (int i = 0; i < count; i++) {
        values[i] = numbers.get(codes[i]);
      }
      return new LongVector(count, nulls, values);
    }

    @Override
    public long retainedBytes() {
      return numbers.retainedBytes();
    }
  }
}
