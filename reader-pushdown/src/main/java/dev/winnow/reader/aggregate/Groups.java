package dev.winnow.reader.aggregate;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gives each combination of keys a small number. Each key is numbered alone, and then paired with
 * the number of the keys before it, so that only longs are ever hashed twice.
 */
final class Groups {
  private final List<KeyCodes> keys = new ArrayList<>();
  private final List<KeyCodes> pairs = new ArrayList<>();

  Groups(List<Term> terms) {
    terms.forEach(term -> keys.add(new KeyCodes(ValueKind.of(term.type()))));
    terms.stream().skip(1).forEach(term -> pairs.add(new KeyCodes(ValueKind.LONG)));
  }

  /** The group of each row. With no keys, all are in group 0. */
  int[] number(List<Vector> values, int size) {
    int[] groups = keys.isEmpty() ? new int[size] : keys.get(0).number(values.get(0));
    for (int key = 1; key < keys.size(); key++) {
      int[] numbers = keys.get(key).number(values.get(key));
      long[] paired = new long[size];
      for (int row = 0; row < size; row++) {
        paired[row] = (long) groups[row] << Integer.SIZE | numbers[row];
      }
      groups = pairs.get(key - 1).number(new LongVector(size, null, paired));
    }
    return groups;
  }

  /** One more than the greatest group. */
  int end() {
    return keys.isEmpty() ? 1 : last().end();
  }

  /** The groups that were met, in ascending order. */
  int[] all() {
    return IntStream.range(keys.isEmpty() ? 0 : last().first(), end()).toArray();
  }

  /** A vector for each key, with a row for each of these groups. */
  List<Vector> keysOf(int[] groups) {
    Vector[] values = new Vector[keys.size()];
    int[] leading = groups.clone();
    for (int key = keys.size() - 1; key > 0; key--) {
      long[] paired = ((LongVector) pairs.get(key - 1).values(leading)).values();
      int[] numbers = new int[groups.length];
      for (int row = 0; row < groups.length; row++) {
        leading[row] = (int) (paired[row] >>> Integer.SIZE);
        numbers[row] = (int) paired[row];
      }
      values[key] = keys.get(key).values(numbers);
    }
    if (!keys.isEmpty()) {
      values[0] = keys.get(0).values(leading);
    }
    return List.of(values);
  }

  long retainedBytes() {
    return keys.stream().mapToLong(KeyCodes::retainedBytes).sum()
        + pairs.stream().mapToLong(KeyCodes::retainedBytes).sum();
  }

  private KeyCodes last() {
    return pairs.isEmpty() ? keys.get(0) : pairs.get(pairs.size() - 1);
  }
}
