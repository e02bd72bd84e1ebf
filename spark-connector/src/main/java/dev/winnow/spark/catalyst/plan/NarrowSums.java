package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.reader.ColumnStatistics;
import dev.winnow.reader.Estimates;
import dev.winnow.spark.vector.SparkValues;
import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/**
 * Sums decimals as longs where the files' bounds prove that no sum can leave a long. Spark does the
 * same from the declared precision alone, and merges wider sums several times more slowly.
 */
final class NarrowSums {
  /** Below a long's limit by far more than the rounding of the doubles that bound a sum. */
  private static final double MAX_UNSCALED_SUM = 1e18;

  private final ScanInput input;
  private final Estimates estimates;

  private NarrowSums(ScanInput input) {
    this.input = input;
    this.estimates = input.scan().plan().estimates();
  }

  /** An aggregate with the same results. */
  static Aggregate of(Aggregate aggregate, ScanInput input) {
    if (!aggregate.expressions().exists(result -> result.exists(NarrowSums::isDecimalSum))) {
      return aggregate;
    }
    return (Aggregate) aggregate.mapExpressions(new NarrowSums(input)::narrow);
  }

  private static boolean isDecimalSum(Expression expression) {
    return expression instanceof AggregateExpression call
        && !call.isDistinct()
        && call.aggregateFunction() instanceof Sum
        && call.dataType() instanceof DecimalType;
  }

  private Expression narrow(Expression expression) {
    if (!isDecimalSum(expression)) {
      return expression.mapChildren(this::narrow);
    }
    AggregateExpression call = (AggregateExpression) expression;
    Sum sum = (Sum) call.aggregateFunction();
    DecimalType type = (DecimalType) sum.dataType();
    double greatest = magnitude(input.inline(sum.child())) * estimates.maxRows();
    boolean fits =
        greatest * Math.pow(10, type.scale())
            < Math.min(MAX_UNSCALED_SUM, Math.pow(10, type.precision() - 1));
    if (!fits) {
      return call;
    }
    Sum ofLongs = new Sum(new UnscaledValue(sum.child()), sum.evalContext());
    return new MakeDecimal(
        call.copy(ofLongs, call.mode(), false, call.filter(), call.resultId()),
        type.precision(),
        type.scale(),
        true);
  }

  /** No value of the expression is further from zero. */
  private double magnitude(Expression expression) {
    DataType type = expression.dataType();
    if (!(type instanceof DecimalType || type instanceof IntegralType)) {
      return Double.POSITIVE_INFINITY;
    }
    Term.Column column = input.terms().column(expression);
    if (column != null) {
      ColumnStatistics known = estimates.statistics(column);
      return Math.max(magnitude(known.low(), type), magnitude(known.high(), type));
    } else if (expression instanceof Literal constant && constant.value() != null) {
      return magnitude(SparkValues.toValue(constant.value(), type), type);
    }
    // Rounding to the result's scale adds less than one.
    if (expression instanceof Cast cast) {
      return magnitude(cast.child()) + 1;
    } else if (expression instanceof Multiply product) {
      return magnitude(product.left()) * magnitude(product.right()) + 1;
    } else if (expression instanceof Add || expression instanceof Subtract) {
      return magnitude(expression.children().head()) + magnitude(expression.children().last()) + 1;
    }
    return Double.POSITIVE_INFINITY;
  }

  private static double magnitude(@Nullable Value value, DataType type) {
    int scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
    return value == null
        ? Double.POSITIVE_INFINITY
        : new BigDecimal(IcebergValues.unscaled(value), scale).abs().doubleValue();
  }
}
