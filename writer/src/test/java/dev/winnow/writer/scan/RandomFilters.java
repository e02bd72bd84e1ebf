package dev.winnow.writer.scan;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Draws filters, each with a plain Java predicate that means the same and shares no code with it.
 */
final class RandomFilters {
  record Drawn(Filter filter, Predicate<List<Value>> model) {}

  private final ModelTable table;
  private final List<Term.Column> columns;
  private final Random random;
  private final RandomVectors values;

  RandomFilters(ModelTable table, Random random) {
    this.table = table;
    this.columns = table.columns();
    this.random = random;
    this.values = new RandomVectors(random.nextLong());
  }

  Drawn next() {
    return tree(random.nextInt(4));
  }

  Drawn allOf(int leaves) {
    return join(Stream.generate(this::leaf).limit(leaves).toList(), true);
  }

  private Drawn tree(int depth) {
    if (depth == 0) {
      return leaf();
    }
    List<Drawn> parts =
        Stream.generate(() -> tree(random.nextInt(depth))).limit(2 + random.nextInt(2)).toList();
    return join(parts, random.nextBoolean());
  }

  private static Drawn join(List<Drawn> parts, boolean isAnd) {
    List<Filter> filters = parts.stream().map(Drawn::filter).toList();
    Stream<Predicate<List<Value>>> models = parts.stream().map(Drawn::model);
    return isAnd
        ? new Drawn(Filter.and(filters), models.reduce(Predicate::and).orElseThrow())
        : new Drawn(Filter.or(filters), models.reduce(Predicate::or).orElseThrow());
  }

  private Drawn leaf() {
    Term.Column column = columns.get(random.nextInt(columns.size()));
    if (random.nextInt(10) == 0) {
      return expression(column, random.nextBoolean() ? column : columns.get(1));
    }
    if (column.type().typeId() == Type.TypeID.STRING && random.nextInt(3) == 0) {
      return pattern(column);
    }
    Value value = literal(column);
    return switch (random.nextInt(8)) {
      case 0 -> set(column, ValueSet.above(value), v -> v.compareTo(value) > 0);
      case 1 -> set(column, ValueSet.atLeast(value), v -> v.compareTo(value) >= 0);
      case 2 -> set(column, ValueSet.notNull(value.kind()), v -> true);
      case 3 -> {
        Value high = literal(column);
        yield set(
            column,
            ValueSet.between(value, high),
            v -> v.compareTo(value) >= 0 && v.compareTo(high) <= 0);
      }
      case 4 -> {
        int count = random.nextInt(random.nextBoolean() ? 5 : 300);
        List<Value> listed = Stream.generate(() -> literal(column)).limit(count).toList();
        Set<Value> members = new HashSet<>(listed);
        yield set(column, ValueSet.of(ValueKind.of(column.type()), listed), members::contains);
      }
      default -> set(column, ValueSet.of(value), value::equals);
    };
  }

  private Drawn set(Term.Column column, ValueSet members, Predicate<Value> isMember) {
    boolean negated = random.nextInt(4) == 0;
    boolean withNull = random.nextInt(6) == 0;
    int at = column.fieldId() - 1;
    return new Drawn(
        Filter.in(column, (negated ? members.otherValues() : members).withNull(withNull)),
        row -> row.get(at) == null ? withNull : isMember.test(row.get(at)) != negated);
  }

  private Drawn pattern(Term.Column column) {
    byte[] source = literal(column).asBytes();
    TextPattern.Place place =
        List.of(TextPattern.Place.START, TextPattern.Place.END, TextPattern.Place.ANYWHERE)
            .get(random.nextInt(3));
    int from = place == TextPattern.Place.START ? 0 : random.nextInt(source.length + 1);
    int to =
        place == TextPattern.Place.END ? source.length : random.nextInt(from, source.length + 1);
    Value piece = Value.of(Arrays.copyOfRange(source, from, to));
    String wanted = oneCharAByte(piece);
    Predicate<String> holds =
        switch (place) {
          case START -> text -> text.startsWith(wanted);
          case END -> text -> text.endsWith(wanted);
          default -> text -> text.contains(wanted);
        };
    boolean negated = random.nextInt(4) == 0;
    int at = column.fieldId() - 1;
    return new Drawn(
        new Filter.Match(column, new TextPattern(place, piece), negated),
        row -> row.get(at) != null && holds.test(oneCharAByte(row.get(at))) != negated);
  }

  private static String oneCharAByte(Value value) {
    return new String(value.asBytes(), StandardCharsets.ISO_8859_1);
  }

  /** An arbitrary function of one column or two, which does not give null for null. */
  private Drawn expression(Term.Column first, Term.Column second) {
    List<Term.Column> inputs = Stream.of(first, second).distinct().toList();
    Term.Evaluator evaluator =
        vectors -> {
          Vector last = vectors.get(vectors.size() - 1);
          VectorBuilder results = VectorBuilder.of(ValueKind.LONG);
          for (int row = 0; row < last.size(); row++) {
            results.appendValue(scramble(vectors.get(0).value(row), last.value(row)));
          }
          return results.build();
        };
    String name = "scramble(" + first.name() + ", " + second.name() + ")";
    Value wanted = Value.of(random.nextInt(3));
    return new Drawn(
        Filter.in(
            new Term.Expression(name, name, inputs, Types.IntegerType.get(), evaluator),
            ValueSet.of(wanted)),
        row ->
            wanted.equals(scramble(row.get(first.fieldId() - 1), row.get(second.fieldId() - 1))));
  }

  private static Value scramble(Value first, Value second) {
    return Value.of(Math.floorMod(Objects.hash(first, second), 3));
  }

  private Value literal(Term.Column column) {
    List<List<Value>> rows = table.rows();
    Value stored =
        rows.isEmpty() ? null : rows.get(random.nextInt(rows.size())).get(column.fieldId() - 1);
    return stored == null || random.nextInt(8) == 0 ? values.value(column.type()) : stored;
  }
}
