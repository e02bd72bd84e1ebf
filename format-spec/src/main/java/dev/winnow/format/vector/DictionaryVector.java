package dev.winnow.format.vector;

import dev.winnow.format.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Atomic values as codes into a dictionary, which is a {@link LongVector} or {@link BytesVector}
 * with at least one value and no null. A null row has a valid code too.
 */
public final class DictionaryVector extends Vector {
  private final int[] codes;
  private final Vector dictionary;

  public DictionaryVector(int size, boolean @Nullable [] nulls, int[] codes, Vector dictionary) {
    super(size, nulls);
    this.codes = codes;
    this.dictionary = dictionary;
  }

  public int[] codes() {
    return codes;
  }

  public Vector dictionary() {
    return dictionary;
  }

  @Override
  public DictionaryVector take(int[] rows, int count) {
    return new DictionaryVector(
        count, takeNulls(rows, count), takeInts(codes, rows, count), dictionary);
  }

  @Override
  public Vector flatten() {
    return dictionary instanceof LongVector longs
        ? longs.take(codes, size(), nulls())
        : ((BytesVector) dictionary).take(codes, size(), nulls());
  }

  @Override
  public @Nullable Value value(int row) {
    return isNull(row) ? null : dictionary.value(codes[row]);
  }

  @Override
  public long retainedBytes() {
    return nullBytes() + (long) Integer.BYTES * codes.length + dictionary.retainedBytes();
  }
}
