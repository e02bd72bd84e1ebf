package dev.winnow.format.filter;

import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.Vector;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A predicate that each row passes or fails. It has no NOT and no third value: negation is pushed
 * to the leaves when a query is translated. Parts are evaluated left to right where that can
 * matter, so an earlier part may guard an expression that would fail.
 */
public sealed interface Filter extends Serializable {
  Filter TRUE = new And(List.of());
  Filter FALSE = new Or(List.of());

  /** A conjunction, flattened and with the value sets of each term intersected. */
  static Filter and(List<? extends Filter> parts) {
    return Junction.AND.of(parts);
  }

  /** A disjunction, flattened and with the value sets of each term united. */
  static Filter or(List<? extends Filter> parts) {
    return Junction.OR.of(parts);
  }

  /** A test for members of a set, or a constant if the set is empty or holds everything. */
  static Filter in(Term term, ValueSet values) {
    if (values.hasNull() ? values.hasEveryValue() : values.hasNoValue()) {
      return values.hasNull() ? TRUE : FALSE;
    }
    return new In(term, values);
  }

  Stream<Leaf> leaves();

  /** The parts that a row must all pass. */
  default List<Filter> conjuncts() {
    return this instanceof And all ? all.parts() : List.of(this);
  }

  /** All parts hold. */
  record And(List<Filter> parts) implements Filter {
    @Override
    public Stream<Leaf> leaves() {
      return parts.stream().flatMap(Filter::leaves);
    }
  }

  /** Some part holds. */
  record Or(List<Filter> parts) implements Filter {
    @Override
    public Stream<Leaf> leaves() {
      return parts.stream().flatMap(Filter::leaves);
    }
  }

  /** A test of one term. */
  sealed interface Leaf extends Filter {
    Term term();

    /** Which of the term's values pass. */
    boolean[] test(Vector values);

    /** A set that holds every value that passes, for pruning by bounds. */
    ValueSet envelope();

    @Override
    default Stream<Leaf> leaves() {
      return Stream.of(this);
    }

    /** Whether the values of {@code known} settle this leaf: it is the term, or its only input. */
    default boolean isDecidedBy(Term known) {
      return term().equals(known) || term().inputs().equals(List.of(known));
    }

    /** Which values of a term that decides this leaf pass. An expression may throw. */
    default boolean[] testBy(Term known, Vector values) {
      return term() instanceof Term.Expression expression && !expression.equals(known)
          ? test(expression.evaluator().evaluate(List.of(values)))
          : test(values);
    }
  }

  /** The term's value, or its being null, is in the set. */
  record In(Term term, ValueSet values) implements Leaf {
    @Override
    public boolean[] test(Vector vector) {
      return values.test(vector);
    }

    @Override
    public ValueSet envelope() {
      return values;
    }
  }

  /** The term is not null and holds the pattern or, if negated, does not hold it. */
  record Match(Term term, TextPattern pattern, boolean negated) implements Leaf {
    @Override
    public boolean[] test(Vector vector) {
      BytesVector text = (BytesVector) vector.flatten();
      boolean[] passes = new boolean[text.size()];
      for (int row = 0; row < passes.length; row++) {
        passes[row] =
            !text.isNull(row)
                && pattern.matches(text.data(), text.starts()[row], text.lengths()[row]) != negated;
      }
      return passes;
    }

    @Override
    public ValueSet envelope() {
      if (pattern.place() != TextPattern.Place.START) {
        return ValueSet.notNull(ValueKind.BYTES);
      }
      ValueSet prefixed = ValueSet.startingWith(pattern.text().asBytes());
      return negated ? prefixed.otherValues() : prefixed;
    }
  }

  /** The term is a list with an element in the set. */
  record AnyElement(Term term, ValueSet values) implements Leaf {
    @Override
    public boolean[] test(Vector vector) {
      ListVector lists = (ListVector) vector;
      boolean[] members = values.test(lists.elements());
      boolean[] passes = new boolean[lists.size()];
      for (int row = 0; row < passes.length; row++) {
        for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
          passes[row] |= members[i];
        }
      }
      return passes;
    }

    @Override
    public ValueSet envelope() {
      return ValueSet.notNull(ValueKind.LONG);
    }
  }
}
