package dev.winnow.reader.aggregate;

import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.DistinctValues;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import org.jspecify.annotations.Nullable;

/** Numbers the values of one grouping key from 1 up, across batches and files. Null is 0. */
final class KeyCodes {
  private final ValueKind kind;
  private final DistinctValues distinct;
  private @Nullable Vector dictionary;

  /** Our number for each of the dictionary's codes, or 0 if that has not been met. */
  private int[] byCode = new int[0];

  private boolean hasNull;

  KeyCodes(ValueKind kind) {
    this.kind = kind;
    this.distinct = DistinctValues.of(VectorBuilder.of(kind).build());
  }

  /** The least number in use. */
  int first() {
    return hasNull ? 0 : 1;
  }

  /** One more than the greatest number in use. */
  int end() {
    return distinct.count() + 1;
  }

  int[] number(Vector values) {
    int[] numbers = new int[values.size()];
    if (values instanceof DictionaryVector coded) {
      numberCodes(coded, numbers);
    } else {
      for (int row = 0; row < numbers.length; row++) {
        numbers[row] = values.isNull(row) ? 0 : distinct.codeOf(values, row) + 1;
      }
    }
    for (int row = 0; !hasNull && values.nulls() != null && row < numbers.length; row++) {
      hasNull = values.isNull(row);
    }
    return numbers;
  }

  @SuppressWarnings("ReferenceEquality")
  private void numberCodes(DictionaryVector coded, int[] numbers) {
    if (coded.dictionary() != dictionary) {
      dictionary = coded.dictionary();
      byCode = new int[dictionary.size()];
    }
    int[] codes = coded.codes();
    for (int row = 0; row < numbers.length; row++) {
      if (!coded.isNull(row)) {
        if (byCode[codes[row]] == 0) {
          byCode[codes[row]] = distinct.codeOf(coded.dictionary(), codes[row]) + 1;
        }
        numbers[row] = byCode[codes[row]];
      }
    }
  }

  /** The values that have these numbers. */
  Vector values(int[] numbers) {
    Vector byNumber = distinct.values();
    VectorBuilder values = VectorBuilder.of(kind);
    values.reserve(numbers.length);
    for (int number : numbers) {
      if (number == 0) {
        values.appendNull();
      } else {
        values.appendRow(byNumber, number - 1);
      }
    }
    return values.build();
  }

  long retainedBytes() {
    return distinct.retainedBytes();
  }
}
