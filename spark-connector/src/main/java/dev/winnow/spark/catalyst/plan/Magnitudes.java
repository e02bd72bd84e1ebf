package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Term;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.reader.ColumnStatistics;
import dev.winnow.reader.Estimates;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.vector.SparkValues;
import java.math.BigDecimal;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Proves from the bounds of a scan's files how far from zero exact arithmetic can get. */
final class Magnitudes {
  /** Far more than the rounding of the doubles that bound a value. */
  private static final double MARGIN = 1.001;

  private final ScanInput input;
  private final Estimates estimates;

  Magnitudes(ScanInput input) {
    this.input = input;
    this.estimates = input.scan().plan().estimates();
  }

  /** Whether an integer or decimal type holds every value up to a magnitude. */
  static boolean fits(double magnitude, DataType type) {
    double limit =
        type instanceof DecimalType decimal
            ? Math.pow(10, decimal.precision() - decimal.scale())
            : Math.pow(2, Byte.SIZE * type.defaultSize() - 1);
    return magnitude * MARGIN < limit;
  }

  /** Of a sum over any of the rows. Not finite where the argument is unknown or may overflow. */
  double ofSum(Expression argument) {
    return of(input.inline(argument)) * estimates.maxRows();
  }

  /** Whether an expression raises no error on any row, and is null where its columns are. */
  boolean isHarmless(Expression expression) {
    Expression inner = Terms.withoutWidening(input.inline(expression));
    if (inner.dataType() instanceof DoubleType) {
      if (isArithmetic(inner)
          || (inner instanceof Cast cast && cast.child().dataType() instanceof NumericType)) {
        return inner.children().forall(this::isHarmless);
      } else if (inner instanceof Literal) {
        return true;
      }
    }
    return Terms.isPath(inner) || Double.isFinite(of(inner));
  }

  private static boolean isArithmetic(Expression expression) {
    return expression instanceof Add
        || expression instanceof Subtract
        || expression instanceof Multiply;
  }

  private double of(Expression expression) {
    DataType type = expression.dataType();
    if (!(type instanceof DecimalType || type instanceof IntegralType)) {
      return Double.POSITIVE_INFINITY;
    }
    Term.Column column = input.terms().column(expression);
    if (column != null) {
      ColumnStatistics known = estimates.statistics(column);
      return Math.max(of(known.low(), type), of(known.high(), type));
    } else if (expression instanceof Literal constant && constant.value() != null) {
      return of(SparkValues.toValue(constant.value(), type), type);
    }
    // Rounding to the result's scale adds less than one.
    double result = computed(expression) + 1;
    return fits(result, type) ? result : Double.POSITIVE_INFINITY;
  }

  private double computed(Expression expression) {
    if (expression instanceof Cast cast) {
      return of(cast.child());
    } else if (expression instanceof UnscaledValue unscaled) {
      return of(unscaled.child())
          * Math.pow(10, ((DecimalType) unscaled.child().dataType()).scale());
    } else if (!isArithmetic(expression)) {
      return Double.POSITIVE_INFINITY;
    }
    double left = of(expression.children().head());
    double right = of(expression.children().last());
    return expression instanceof Multiply ? left * right : left + right;
  }

  private static double of(@Nullable Value value, DataType type) {
    int scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
    return value == null
        ? Double.POSITIVE_INFINITY
        : new BigDecimal(IcebergValues.unscaled(value), scale).abs().doubleValue();
  }
}
