package dev.winnow.format.index;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Random values that repeat, run and hit the edges of their type, and random tests of them. */
record RandomLeaves(Random random, Type type, int variety) {
  private static final long[] EDGES = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1};

  /** Letters of one to four bytes, separators, and bytes that are not UTF-8. */
  private static final List<String> PIECES =
      List.of(
          "61",
          "62",
          "41",
          "31",
          "20",
          "2e",
          "00",
          "c3a9",
          "e4b8ad",
          "e69687",
          "f0a08080",
          "e38082",
          "ff",
          "e4",
          "b8",
          "6572726f72");

  Value value() {
    Random seeded = new Random(KeyHash.of(random.nextInt(variety)));
    if (ValueKind.of(type) == ValueKind.LONG) {
      return Value.of(
          seeded.nextInt(10) == 0
              ? EDGES[seeded.nextInt(EDGES.length)]
              : seeded.nextInt(3 * variety));
    }
    StringBuilder hex =
        new StringBuilder(
            seeded.nextInt(10) == 0 ? (seeded.nextBoolean() ? "ff" : "78").repeat(70) : "");
    for (int left = seeded.nextInt(9); left > 0; left--) {
      hex.append(PIECES.get(seeded.nextInt(PIECES.size())));
    }
    return Value.of(HexFormat.of().parseHex(hex));
  }

  Vector vector(int size) {
    double nullShare = List.of(0.0, 0.0, 0.02, 0.6, 1.0).get(random.nextInt(5));
    int longestRun = random.nextBoolean() ? 1 : 200;
    List<@Nullable Value> values = new ArrayList<>();
    while (values.size() < size) {
      values.addAll(
          Collections.nCopies(
              1 + random.nextInt(longestRun), random.nextDouble() < nullShare ? null : value()));
    }
    Vector flat = IndexedFile.vector(type, size, values::get);
    Vector coded = random.nextBoolean() ? Dictionaries.encode(flat) : null;
    if (coded == null) {
      return flat;
    }
    // Repeating the first half leaves values in the dictionary that no row has.
    return random.nextBoolean()
        ? coded
        : coded.take(IntStream.range(0, size).map(row -> row / 2).toArray(), size);
  }

  Filter.Leaf leaf(Term.Column column) {
    int shape = random.nextInt(10);
    if (shape == 0) {
      return new Filter.In(oddHash(column), ValueSet.of(Value.of(random.nextBoolean())));
    }
    if (shape < 6 && ValueKind.of(type) == ValueKind.BYTES) {
      byte[] whole = value().asBytes();
      int start = random.nextBoolean() ? 0 : random.nextInt(whole.length + 1);
      int end = random.nextBoolean() ? whole.length : random.nextInt(start, whole.length + 1);
      TextPattern.Place place = TextPattern.Place.values()[random.nextInt(4)];
      Value text = Value.of(Arrays.copyOfRange(whole, start, end));
      return new Filter.Match(column, new TextPattern(place, text), random.nextInt(4) == 0);
    }
    return new Filter.In(column, set());
  }

  ValueSet set() {
    ValueKind kind = ValueKind.of(type);
    ValueSet set =
        switch (random.nextInt(6)) {
          case 0 -> ValueSet.between(value(), value());
          case 1 -> ValueSet.above(value());
          case 2 ->
              ValueSet.of(kind, Stream.generate(this::value).limit(random.nextInt(200)).toList());
          default -> ValueSet.of(value());
        };
    return (random.nextInt(5) == 0 ? set.otherValues() : set).withNull(random.nextInt(5) == 0);
  }

  /** An expression of one input that is true for null, too. */
  private static Term oddHash(Term.Column column) {
    Type result = Types.BooleanType.get();
    Term.Evaluator evaluator =
        inputs -> {
          Vector input = inputs.get(0);
          return IndexedFile.vector(
              result,
              input.size(),
              row -> Value.of(input.isNull(row) || input.value(row).hashCode() % 7 == 1));
        };
    return new Term.Expression("odd", "odd(v)", List.of(column), result, evaluator);
  }
}
