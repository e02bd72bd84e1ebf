package dev.winnow.reader.parquet;

import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Collects codes into one dictionary. */
final class CodeSink extends ValueSink {
  private final Dictionary dictionary;
  private final boolean isSealed;
  private int[] codes;

  /** Codes from a sealed file are known to lie in the dictionary. */
  CodeSink(Dictionary dictionary, boolean isSealed, int capacity) {
    super(capacity);
    this.dictionary = dictionary;
    this.isSealed = isSealed;
    this.codes = new int[capacity];
  }

  @Override
  void decode(PageValues page, Picks values, int at) {
    if (values.isRange()) {
      page.codes().decode(values.first(), values.count(), codes, at);
    } else {
      page.codes().gather(values, codes, at);
    }
  }

  @Override
  void spread(boolean[] isNull, int at, int valueCount, int count) {
    spread(codes, isNull, at, valueCount, count);
  }

  @Override
  void resize(int capacity) {
    codes = Arrays.copyOf(codes, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    if (!isSealed) {
      for (int i = 0; i < size(); i++) {
        Objects.checkIndex(codes[i], dictionary.size());
      }
    }
    return dictionary.valuesOf(codes, size(), nulls);
  }
}
