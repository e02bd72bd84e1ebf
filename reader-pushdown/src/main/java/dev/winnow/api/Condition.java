package dev.winnow.api;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.ValueKind;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A test of rows, for {@link TableReader#scan(Condition)}. It means what it would in Spark SQL: a
 * null passes neither a comparison nor its negation, NaN is the greatest number, and strings
 * compare by their UTF-8 bytes. A column is named in any letter case, and a nested field as {@code
 * a.b}. Conditions are immutable, and are checked against a table when it is scanned.
 */
public final class Condition {
  private static final int MAX_DEPTH = 200;

  private enum Kind {
    TEST,
    ALL,
    ANY,
    NOT
  }

  /** Makes the filter of a test on a column, or of its negation. */
  private interface Test {
    Filter on(TableVersion table, boolean negated);
  }

  private final Kind kind;
  private final @Nullable Test test;
  private final List<Condition> parts;
  private final int depth;

  private Condition(Kind kind, @Nullable Test test, List<Condition> parts) {
    this.kind = kind;
    this.test = test;
    this.parts = parts;
    this.depth = 1 + parts.stream().mapToInt(part -> part.depth).max().orElse(0);
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "A condition is nested more than "
              + MAX_DEPTH
              + " deep; join its parts with allOf or anyOf");
    }
  }

  /** {@code column = value} */
  public static Condition equal(String column, Object value) {
    return in(column, Collections.singletonList(value));
  }

  /** {@code column <> value} */
  public static Condition notEqual(String column, Object value) {
    return not(equal(column, value));
  }

  /** {@code column < value} */
  public static Condition lessThan(String column, Object value) {
    return not(atLeast(column, value));
  }

  /** {@code column <= value} */
  public static Condition atMost(String column, Object value) {
    requireValue(column, value);
    return among(column, (literals, kind) -> literals.place(value).atMost());
  }

  /** {@code column > value} */
  public static Condition greaterThan(String column, Object value) {
    return not(atMost(column, value));
  }

  /** {@code column >= value} */
  public static Condition atLeast(String column, Object value) {
    requireValue(column, value);
    return among(column, (literals, kind) -> literals.place(value).atLeast());
  }

  /** {@code column BETWEEN low AND high}, with both ends included. */
  public static Condition between(String column, Object low, Object high) {
    return atLeast(column, low).and(atMost(column, high));
  }

  /** {@code column IN (values)} */
  public static Condition in(String column, Collection<?> values) {
    values.forEach(value -> requireValue(column, value));
    List<?> copy = List.copyOf(values);
    return among(
        column,
        (literals, kind) ->
            ValueSet.of(
                kind, copy.stream().flatMap(value -> literals.place(value).equal()).toList()));
  }

  /** {@code column IS NULL} */
  public static Condition isNull(String column) {
    return of(
        (table, negated) -> {
          Term.Column term = Names.column(table.schema(), column);
          ValueKind kind =
              term.type().isPrimitiveType() ? ValueKind.of(term.type()) : ValueKind.LONG;
          return Filter.in(term, negated ? ValueSet.notNull(kind) : ValueSet.onlyNull(kind));
        });
  }

  /** {@code column IS NOT NULL} */
  public static Condition isNotNull(String column) {
    return not(isNull(column));
  }

  /** {@code startswith(column, text)} */
  public static Condition startsWith(String column, String text) {
    return matching(column, TextPattern.Place.START, text);
  }

  /** {@code contains(column, text)} */
  public static Condition contains(String column, String text) {
    return matching(column, TextPattern.Place.ANYWHERE, text);
  }

  /** {@code NOT condition} */
  public static Condition not(Condition condition) {
    return new Condition(Kind.NOT, null, List.of(condition));
  }

  /** Holds if all the conditions do, and so if there are none. */
  public static Condition allOf(Collection<Condition> conditions) {
    return join(Kind.ALL, conditions);
  }

  /** Holds if one of the conditions does. */
  public static Condition anyOf(Collection<Condition> conditions) {
    return join(Kind.ANY, conditions);
  }

  /** {@code this AND other} */
  public Condition and(Condition other) {
    return allOf(List.of(this, other));
  }

  /** {@code this OR other} */
  public Condition or(Condition other) {
    return anyOf(List.of(this, other));
  }

  Filter toFilter(TableVersion table, boolean negated) {
    if (test != null) {
      return test.on(table, negated);
    } else if (kind == Kind.NOT) {
      return parts.get(0).toFilter(table, !negated);
    }
    List<Filter> filters = parts.stream().map(part -> part.toFilter(table, negated)).toList();
    return (kind == Kind.ALL) != negated ? Filter.and(filters) : Filter.or(filters);
  }

  private static Condition join(Kind kind, Collection<Condition> conditions) {
    return new Condition(
        kind,
        null,
        conditions.stream()
            .flatMap(part -> part.kind == kind ? part.parts.stream() : Stream.of(part))
            .toList());
  }

  private static Condition of(Test test) {
    return new Condition(Kind.TEST, test, List.of());
  }

  private static Condition among(String column, BiFunction<Literals, ValueKind, ValueSet> values) {
    return of(
        (table, negated) -> {
          Term.Column term = Names.column(table.schema(), column);
          Literals literals = new Literals(term, table);
          ValueSet set = values.apply(literals, ValueKind.of(term.type()));
          return Filter.in(term, negated ? set.otherValues() : set);
        });
  }

  private static Condition matching(String column, TextPattern.Place place, String text) {
    requireValue(column, text);
    return of(
        (table, negated) ->
            new Literals(Names.column(table.schema(), column), table)
                .matching(place, text, negated));
  }

  private static void requireValue(String column, @Nullable Object value) {
    if (value == null) {
      throw new IllegalArgumentException(
          "Column \""
              + column
              + "\" is compared with null, which no row passes; use isNull or isNotNull");
    }
  }
}
