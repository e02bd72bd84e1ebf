package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MultiLikeBase;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.jspecify.annotations.Nullable;

/**
 * Translates a resolved predicate into the {@link Filter} that passes exactly the rows for which it
 * is true. NOT moves to the leaves, and an expression runs on no row that Spark would spare it.
 */
public final class FilterTranslator {
  private final Terms terms;
  private final SetFilters sets;
  private final TextFilters texts;

  public FilterTranslator(Schema schema) {
    this.terms = new Terms(schema);
    this.sets = new SetFilters(terms);
    this.texts = new TextFilters(terms);
  }

  /** Null if some part of the predicate cannot be a {@link Terms#of term}. */
  public @Nullable Filter translate(Expression predicate) {
    return translate(predicate, Wanted.TRUE);
  }

  private @Nullable Filter translate(Expression predicate, Wanted wanted) {
    if (predicate instanceof Not not) {
      return translate(not.child(), wanted.negated());
    } else if (predicate instanceof And || predicate instanceof Or) {
      return junction(operands(predicate), predicate instanceof And, wanted);
    } else if (predicate instanceof MultiLikeBase likes) {
      return junction(TextFilters.likes(likes), TextFilters.needsAll(likes), wanted);
    } else if (predicate instanceof Literal constant) {
      Object value = constant.value();
      boolean passes = value == null ? wanted.orNull() : value.equals(wanted.truth());
      return passes ? Filter.TRUE : Filter.FALSE;
    } else if (predicate instanceof EqualNullSafe is
        && is.right() instanceof Literal constant
        && constant.value() instanceof Boolean truth) {
      return translate(
          is.left(), wanted.truth() ? new Wanted(truth, false) : new Wanted(!truth, true));
    }
    ValueTest test = ValueTest.of(predicate);
    Filter filter =
        test == null
            ? texts.exact(predicate, wanted)
            : sets.in(test.subject(), wanted.of(test.whenTrue(), test.whenFalse()));
    if (filter == null && wanted.equals(Wanted.TRUE)) {
      filter = sets.anyElement(predicate);
    }
    return filter == null ? computed(predicate, wanted) : filter;
  }

  /** A predicate that Spark's code computes, behind the cheaper tests that it implies. */
  private @Nullable Filter computed(Expression predicate, Wanted wanted) {
    Term term = terms.of(predicate);
    if (term == null) {
      return null;
    }
    Filter exact = Filter.in(term, wanted.booleans());
    if (wanted.orNull()) {
      return exact;
    }
    return wanted.truth()
        ? Filter.and(List.of(texts.impliedBy(predicate), exact))
        : Filter.or(List.of(texts.refuting(predicate), exact));
  }

  private @Nullable Filter junction(List<Expression> operands, boolean isAnd, Wanted wanted) {
    List<Filter> parts = new ArrayList<>();
    for (Expression operand : operands) {
      Filter part = translate(operand, wanted);
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return isAnd == wanted.truth() ? Filter.and(parts) : Filter.or(parts);
  }

  /** The parts that AND joins, in order; any other predicate is its own only part. */
  public static List<Expression> conjuncts(Expression predicate) {
    return predicate instanceof And ? operands(predicate) : List.of(predicate);
  }

  /** The operands of a chain of one operator, in order. A chain may be too deep for recursion. */
  public static List<Expression> operands(Expression chain) {
    List<Expression> operands = new ArrayList<>();
    Deque<Expression> pending = new ArrayDeque<>(List.of(chain));
    while (!pending.isEmpty()) {
      Expression next = pending.pop();
      if (chain.getClass().isInstance(next) && next instanceof BinaryOperator link) {
        pending.push(link.right());
        pending.push(link.left());
      } else {
        operands.add(next);
      }
    }
    return operands;
  }
}
