package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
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

  /**
   * Numbers as the page has them, which give physical values.
   *
   * @param width four or eight bytes
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Stored(byte[] bytes, int width) implements Dictionary {
    @Override
    public int size() {
      return bytes.length / width;
    }

    @Override
    public Vector valuesOf(int[] codes, int count, boolean @Nullable [] nulls) {
      long[] values = new long[count];
      for (int i = 0; i < count; i++) {
        values[i] = get(codes[i]);
      }
      return new LongVector(count, nulls, values);
    }

    Vector all() {
      long[] values = new long[size()];
      for (int code = 0; code < values.length; code++) {
        values[code] = get(code);
      }
      return new LongVector(values.length, null, values);
    }

    private long get(int code) {
      return width == Long.BYTES
          ? LittleEndian.getLong(bytes, code * Long.BYTES)
          : LittleEndian.getInt(bytes, code * Integer.BYTES);
    }

    @Override
    public long retainedBytes() {
      return bytes.length;
    }
  }
}
