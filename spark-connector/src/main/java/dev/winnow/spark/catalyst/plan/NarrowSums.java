package dev.winnow.spark.catalyst.plan;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Sums decimals as longs where the files' bounds prove that no sum can leave a long. Spark does the
 * same from the declared precision alone, and merges wider sums several times more slowly.
 */
final class NarrowSums {
  private final Magnitudes magnitudes;

  private NarrowSums(ScanInput input) {
    this.magnitudes = new Magnitudes(input);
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
    double greatest = magnitudes.ofSum(sum.child());
    boolean fits =
        Magnitudes.fits(greatest, type)
            && Magnitudes.fits(greatest * Math.pow(10, type.scale()), DataTypes.LongType);
    if (!fits) {
      return call;
    }
    Sum ofLongs = new Sum(new UnscaledValue(sum.child()));
    return new MakeDecimal(
        call.copy(ofLongs, call.mode(), false, call.filter(), call.resultId()),
        type.precision(),
        type.scale(),
        true);
  }
}
