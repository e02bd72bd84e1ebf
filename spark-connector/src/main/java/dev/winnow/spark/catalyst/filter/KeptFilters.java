package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.ValueKind;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Prepares and weighs filters that stay in memory after their query has ended. */
public final class KeptFilters {
  private static final int BYTES_A_RANGE = 128;

  /** An identity spells out each node and constant of its expression. */
  private static final int BYTES_A_CHARACTER = 8;

  private KeptFilters() {}

  /** An equal filter, without the code and the last rows that evaluating one leaves in it. */
  public static Filter unused(Filter filter) {
    if (filter instanceof Filter.In in) {
      return new Filter.In(unused(in.term()), in.values());
    } else if (filter instanceof Filter.AnyElement any) {
      return new Filter.AnyElement(unused(any.term()), any.values());
    } else if (filter instanceof Filter.Match match) {
      return new Filter.Match(unused(match.term()), match.pattern(), match.negated());
    }
    return filter instanceof Filter.Or any
        ? new Filter.Or(unused(any.parts()))
        : new Filter.And(unused(filter.conjuncts()));
  }

  private static List<Filter> unused(List<Filter> parts) {
    return parts.stream().map(KeptFilters::unused).toList();
  }

  private static Term unused(Term term) {
    return term instanceof Term.Expression computed
            && computed.evaluator() instanceof SparkEvaluator evaluator
        ? new Term.Expression(
            computed.identity(), term.name(), term.inputs(), term.type(), evaluator.copy())
        : term;
  }

  /** About the memory that an unused filter takes. */
  public static long bytes(Filter filter) {
    return filter
        .leaves()
        .mapToLong(
            leaf ->
                bytes(leaf.term())
                    + bytes(leaf instanceof Filter.AnyElement any ? any.values() : leaf.envelope()))
        .sum();
  }

  private static long bytes(ValueSet values) {
    int texts = values.kind() == ValueKind.BYTES ? values.rangeCount() : 0;
    return (long) BYTES_A_RANGE * values.rangeCount()
        + IntStream.range(0, texts)
            .mapToLong(range -> 2L * values.range(range).start().asBytes().length)
            .sum();
  }

  /** An expression refers to the whole text of the statement that it came from. */
  private static long bytes(Term term) {
    return term instanceof Term.Expression computed
        ? (long) BYTES_A_CHARACTER * computed.identity().length()
            + StringUtils.length(ExpressionText.statementOf(computed))
        : 0;
  }
}
