package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NumericEvalContext;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Splits aggregate calls in two: partial results of one joined table's rows, and their merge. */
final class SplitCalls {
  private static final Literal ONE = new Literal(1, DataTypes.IntegerType);

  private final Magnitudes magnitudes;
  private final Map<Expression, Alias> partials = new LinkedHashMap<>();

  SplitCalls(ScanInput input) {
    this.magnitudes = new Magnitudes(input);
  }

  /** The columns that the table must give for the merges made so far. */
  List<Alias> partials() {
    return List.copyOf(partials.values());
  }

  /** Whether a call gives the same result however often each row is repeated. */
  static boolean ignoresRepeats(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    return call.isDistinct() || function instanceof Min || function instanceof Max;
  }

  /**
   * What takes the place of a call whose arguments are the table's columns, or null if it cannot be
   * split. Partial results also cover rows that the join drops, so those must not make them fail.
   */
  @Nullable Expression merge(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    if (call.isDistinct() || call.filter().isDefined() || function.children().size() != 1) {
      return null;
    }
    Expression argument = function.children().head();
    if (function instanceof Count
        && argument instanceof Literal constant
        && constant.value() != null) {
      // A row that an outer join fills with nulls counts once.
      return total(orElse(partial(new Count(Seqs.of(List.of(ONE)))), 1));
    } else if (argument.references().isEmpty() || !magnitudes.isHarmless(argument)) {
      return null;
    } else if (function instanceof Count) {
      return total(partial(function));
    } else if (function instanceof Min) {
      return new Min(partial(function)).toAggregateExpression();
    } else if (function instanceof Max) {
      return new Max(partial(function)).toAggregateExpression();
    } else if (function instanceof Average average) {
      return merge(average);
    }
    return function instanceof Sum sum ? merge(sum) : null;
  }

  private @Nullable Expression merge(Sum sum) {
    if (!cannotOverflow(sum)) {
      return null;
    }
    Expression merged = new Sum(partial(sum), sum.evalContext()).toAggregateExpression();
    return sum.dataType() instanceof DecimalType type
        ? new CheckOverflow(merged, type, !sum.evalContext().evalMode().equals(EvalMode.ANSI()))
        : merged;
  }

  /** Spark's own formula, over merged sums and counts in place of its buffers. */
  private @Nullable Expression merge(Average average) {
    Sum sum = new Sum(average.child());
    if (!cannotOverflow(sum)) {
      return null;
    }
    boolean isExact = sum.dataType() instanceof DecimalType;
    Expression part =
        isExact ? partial(sum) : new Cast(partial(sum), DataTypes.DoubleType, Option.empty());
    NumericEvalContext mode =
        new NumericEvalContext(average.evalMode(), sum.evalContext().allowDecimalPrecisionLoss());
    Map<Expression, Expression> buffers =
        Map.of(
            average.sum(), new Sum(part, mode).toAggregateExpression(),
            average.count(), total(partial(new Count(Seqs.of(List.of(average.child()))))));
    return replace(average.evaluateExpression(), buffers);
  }

  private boolean cannotOverflow(Sum sum) {
    return sum.dataType() instanceof DoubleType
        || Magnitudes.fits(magnitudes.ofSum(sum.child()), sum.dataType());
  }

  static Expression replace(Expression expression, Map<Expression, Expression> replacements) {
    Expression replacement = replacements.get(expression);
    return replacement != null
        ? replacement
        : expression.mapChildren(child -> replace(child, replacements));
  }

  private static Expression total(Expression counts) {
    return orElse(new Sum(counts).toAggregateExpression(), 0);
  }

  private static Expression orElse(Expression value, long ifNull) {
    return new Coalesce(Seqs.of(List.of(value, new Literal(ifNull, DataTypes.LongType))));
  }

  /** Nullable, as it is above an outer join. */
  private Attribute partial(AggregateFunction function) {
    return partials
        .computeIfAbsent(
            function.canonicalized(),
            key -> Aliases.of(function.toAggregateExpression(), function.prettyName()))
        .toAttribute()
        .withNullability(true);
  }
}
