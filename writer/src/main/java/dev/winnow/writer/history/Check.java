package dev.winnow.writer.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.writer.sample.Shares;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A filter without its constants. Nothing in it may be taken from one, other than how many there
 * are, roughly how long a pattern is, and roughly what share of the rows pass.
 *
 * @param parts of an AND or an OR
 * @param fields the ids of the columns that a leaf reads
 * @param sql a leaf's expression, if it has one and that holds no constant
 * @param size the number of values, or the bytes of a pattern
 * @param share 0 until it is measured
 */
public record Check(
    Kind kind,
    List<Check> parts,
    List<Integer> fields,
    @Nullable String sql,
    int size,
    double share) {
  /** A longer pattern is no better for an index. */
  private static final int MAX_PATTERN_BYTES = 16;

  /** Of more parts, those that differ only in their constants are kept once. */
  private static final int MAX_PARTS = 32;

  /** What is tested, and how that reads. */
  public enum Kind {
    AND(" AND "),
    OR(" OR "),
    IN("%s IN (?)"),
    NOT_IN("%s NOT IN (?)"),
    BETWEEN("%s BETWEEN ? AND ?"),
    BELOW("%s < ?"),
    ABOVE("%s > ?"),
    NULL("%s IS NULL"),
    NOT_NULL("%s IS NOT NULL"),
    START("startswith(%s, ?)"),
    END("endswith(%s, ?)"),
    ANYWHERE("contains(%s, ?)"),
    TOKENS("has_token(%s, ?)"),
    ELEMENT("array_contains(%s, ?)"),
    OTHER("?(%s)");

    private final String text;

    Kind(String text) {
      this.text = text;
    }
  }

  public Check {
    Objects.requireNonNull(kind);
    parts = List.copyOf(parts);
    fields = List.copyOf(fields);
    boolean isJunction = kind == Kind.AND || kind == Kind.OR;
    if (isJunction != fields.isEmpty() || size < 0 || !(share >= 0 && share <= 1)) {
      throw new IllegalArgumentException("not a check: " + kind + " of the fields " + fields);
    }
  }

  static Check of(Filter filter, Shape.Speller texts, ToDoubleFunction<Filter.Leaf> shares) {
    if (filter instanceof Filter.Leaf leaf) {
      return ofLeaf(leaf, texts, Shape.rounded(shares.applyAsDouble(leaf)));
    }
    List<Filter> all = filter instanceof Filter.Or any ? any.parts() : filter.conjuncts();
    Stream<Check> parts = all.stream().map(part -> of(part, texts, shares));
    return new Check(
        filter instanceof Filter.Or ? Kind.OR : Kind.AND,
        (all.size() > MAX_PARTS ? parts.distinct().limit(MAX_PARTS) : parts).toList(),
        List.of(),
        null,
        0,
        0);
  }

  private static Check ofLeaf(Filter.Leaf leaf, Shape.Speller texts, double share) {
    String sql =
        leaf.term() instanceof Term.Expression computed
            ? texts.sqlWithoutConstants(computed)
            : null;
    Kind kind = sql == null && leaf.term() instanceof Term.Expression ? Kind.OTHER : kindOf(leaf);
    int size = 0;
    if (leaf instanceof Filter.Match match && kind != Kind.OTHER) {
      size = Math.min(MAX_PATTERN_BYTES, match.pattern().text().asBytes().length);
    } else if (leaf instanceof Filter.AnyElement any && kind != Kind.OTHER) {
      size = Integer.highestOneBit(any.values().rangeCount());
    } else if (kind == Kind.IN) {
      size = Integer.highestOneBit(leaf.envelope().rangeCount());
    }
    List<Integer> fields = leaf.term().inputs().stream().map(Term.Column::fieldId).toList();
    return new Check(kind, List.of(), fields, sql, size, share);
  }

  private static Kind kindOf(Filter.Leaf leaf) {
    if (leaf instanceof Filter.Match match) {
      return match.negated() ? Kind.OTHER : Kind.valueOf(match.pattern().place().name());
    } else if (leaf instanceof Filter.AnyElement) {
      return Kind.ELEMENT;
    }
    ValueSet values = leaf.envelope();
    if (values.hasNoValue() || values.hasEveryValue()) {
      return values.hasNull() ? Kind.NULL : Kind.NOT_NULL;
    }
    boolean isOpenBelow = values.contains(values.kind().least());
    if (values.range(values.rangeCount() - 1).end() == null) {
      return isOpenBelow ? Kind.NOT_IN : Kind.ABOVE;
    }
    return Shares.isList(values) || values.rangeCount() > 1
        ? Kind.IN
        : isOpenBelow ? Kind.BELOW : Kind.BETWEEN;
  }

  public Stream<Check> leaves() {
    return fields.isEmpty() ? parts.stream().flatMap(Check::leaves) : Stream.of(this);
  }

  /** Close to SQL, with a question mark for each constant. */
  public String describe(IntFunction<String> names) {
    if (fields.isEmpty()) {
      List<String> texts = parts.stream().map(part -> part.describe(names)).toList();
      return texts.isEmpty()
          ? Boolean.toString(kind == Kind.AND)
          : "(" + String.join(kind.text, texts) + ")";
    }
    return kind.text.formatted(
        sql != null
            ? new StoredTerm(fields, sql, Map.of(), false).sql(names)
            : fields.stream().map(names::apply).collect(Collectors.joining(", ")));
  }
}
