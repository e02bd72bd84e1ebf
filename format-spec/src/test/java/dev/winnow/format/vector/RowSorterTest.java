package dev.winnow.format.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RowSorterTest {
  @Test
  void orderIsThatOfAStableSortOfTheValues() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int rows = random.nextInt(seed % 10 == 0 ? 5000 : 200);
      List<SortVector> keys = new ArrayList<>();
      Comparator<Integer> expected = (left, right) -> 0;
      for (int column = random.nextInt(3); column >= 0; column--) {
        Vector values = randomVector(random, rows);
        Comparator<Integer> ascending =
            Comparator.comparing(values::value, Comparator.nullsFirst(Comparator.naturalOrder()));
        boolean descending = random.nextBoolean();
        keys.add(new SortVector(values, descending));
        expected = expected.thenComparing(descending ? ascending.reversed() : ascending);
      }
      assertThat(RowSorter.order(keys, rows))
          .as("seed %d", seed)
          .isEqualTo(IntStream.range(0, rows).boxed().sorted(expected).mapToInt(i -> i).toArray());
    }
  }

  @Test
  void valuesThatTieToAnyDepthDoNotOverflowTheStack() {
    int rows = 3000;
    Vector values = vector(ValueKind.BYTES, rows, row -> Value.of(new byte[(rows - row) * 8]));
    assertThat(RowSorter.order(List.of(new SortVector(values, false)), rows))
        .isEqualTo(IntStream.range(0, rows).map(row -> rows - 1 - row).toArray());
  }

  @Test
  void aDictionaryIsSortedAndDistinctAndGivesTheValuesBack() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Vector values = randomVector(random, 10 + random.nextInt(2000));
      List<Value> distinct =
          IntStream.range(0, values.size())
              .mapToObj(values::value)
              .filter(Objects::nonNull)
              .distinct()
              .sorted()
              .toList();
      DictionaryVector coded = Dictionaries.encode(values, distinct.size());
      assertThat(RandomVectors.rows(coded)).isEqualTo(RandomVectors.rows(values));
      assertThat(
              IntStream.range(0, coded.dictionary().size())
                  .mapToObj(coded.dictionary()::value)
                  .toList())
          .isEqualTo(distinct);
      assertThat(Dictionaries.encode(values, distinct.size() - 1)).isNull();
    }
  }

  @Test
  void onlyAColumnWithNextToNoRepeatsLooksUnique() {
    int rows = 200_000;
    assertThat(Dictionaries.looksUnique(vector(ValueKind.LONG, rows, Value::of))).isTrue();
    assertThat(Dictionaries.looksUnique(vector(ValueKind.LONG, rows, row -> Value.of(row / 4))))
        .isFalse();
    assertThat(
            Dictionaries.looksUnique(
                vector(ValueKind.LONG, rows, row -> Value.of(row % (rows / 4)))))
        .isFalse();
    assertThat(
            Dictionaries.looksUnique(
                vector(ValueKind.LONG, rows, row -> row % 1000 == 0 ? Value.of(1) : null)))
        .isFalse();
  }

  private static Vector randomVector(Random random, int rows) {
    ValueKind kind = random.nextBoolean() ? ValueKind.LONG : ValueKind.BYTES;
    int shift = random.nextBoolean() ? random.nextInt(64) : 61;
    int prefix = random.nextInt(20);
    boolean hasNulls = random.nextBoolean();
    return vector(
        kind,
        rows,
        row -> {
          if (hasNulls && random.nextInt(4) == 0) {
            return null;
          }
          byte[] bytes =
              new byte[random.nextInt(8) == 0 ? random.nextInt(4) : prefix + random.nextInt(12)];
          for (int i = prefix; i < bytes.length; i++) {
            bytes[i] = (byte) (random.nextInt(3) - 1);
          }
          return kind == ValueKind.LONG ? Value.of(random.nextLong() >> shift) : Value.of(bytes);
        });
  }

  private static Vector vector(ValueKind kind, int rows, IntFunction<Value> values) {
    VectorBuilder builder = VectorBuilder.of(kind);
    IntStream.range(0, rows).mapToObj(values).forEach(builder::appendValue);
    return builder.build();
  }
}
