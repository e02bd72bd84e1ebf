package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.spark.vector.SparkValues;
import java.math.BigInteger;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BinaryExpression;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetDateField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LeafExpression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Whole-number and decimal arithmetic as loops over arrays. It only ever computes what is sure to
 * fit, and leaves any other batch to Spark's code, which alone decides what overflow means.
 */
@FunctionalInterface
interface Kernel {
  /** Throws {@link ArithmeticException} unless every result is sure to fit a long and its type. */
  Numbers apply(List<Vector> inputs);

  /** Null if some part of the expression has no kernel. */
  static @Nullable Kernel of(Expression bound) {
    DataType type = bound.dataType();
    Kernel clock = ClockKernel.of(bound);
    if (clock != null) {
      return clock;
    } else if (bound instanceof Length length && length.child() instanceof BoundReference input) {
      return input.dataType() instanceof StringType
          ? inputs -> Numbers.characterCounts((BytesVector) inputs.get(input.ordinal()).flatten())
          : null;
    } else if (bound instanceof Size size && size.child() instanceof BoundReference input) {
      return inputs ->
          Numbers.sizes((ListVector) inputs.get(input.ordinal()), size.legacySizeOfNull());
    } else if (bound instanceof GetDateField field && type instanceof IntegerType) {
      Kernel days = of(bound.children().head());
      return days == null
          ? null
          : inputs -> days.apply(inputs).lookedUp(day -> (Integer) field.func().apply((int) day));
    } else if (bound instanceof BinaryComparison comparison) {
      return comparison instanceof EqualNullSafe ? null : binary(comparison, compare(comparison));
    } else if (!isNumber(type)
        && !(type instanceof DatetimeType && bound instanceof LeafExpression)) {
      return null;
    } else if (bound instanceof BoundReference input) {
      return inputs -> Numbers.of(inputs.get(input.ordinal()));
    } else if (bound instanceof Literal literal && literal.value() != null) {
      BigInteger constant = IcebergValues.unscaled(SparkValues.toValue(literal.value(), type));
      return inputs -> Numbers.constant(constant.longValueExact(), inputs.get(0).size());
    } else if (bound instanceof Cast cast && isNumber(cast.child().dataType())) {
      int added = scale(type) - scale(cast.child().dataType());
      Kernel input = added < 0 ? null : of(cast.child());
      return input == null
          ? null
          : inputs -> input.apply(inputs).shifted(added).within(limit(type));
    } else if (bound instanceof BinaryArithmetic arithmetic) {
      return binary(arithmetic, calculate(arithmetic));
    }
    return null;
  }

  private static @Nullable Kernel binary(
      BinaryExpression expression, @Nullable BiFunction<Numbers, Numbers, Numbers> operation) {
    Kernel left = operation == null ? null : of(expression.left());
    Kernel right = left == null ? null : of(expression.right());
    return operation == null || left == null || right == null
        ? null
        : inputs -> operation.apply(left.apply(inputs), right.apply(inputs));
  }

  private static @Nullable BiFunction<Numbers, Numbers, Numbers> compare(BinaryComparison test) {
    boolean ifLess = test instanceof LessThan || test instanceof LessThanOrEqual;
    boolean ifGreater = test instanceof GreaterThan || test instanceof GreaterThanOrEqual;
    boolean ifEqual = !(test instanceof LessThan || test instanceof GreaterThan);
    return scale(test.left().dataType()) == scale(test.right().dataType())
        ? (left, right) -> left.compared(right, ifLess, ifEqual, ifGreater)
        : null;
  }

  private static @Nullable BiFunction<Numbers, Numbers, Numbers> calculate(
      BinaryArithmetic operator) {
    int scale = scale(operator.dataType());
    int leftScale = scale(operator.left().dataType());
    int rightScale = scale(operator.right().dataType());
    long limit = limit(operator.dataType());
    if (operator instanceof Add || operator instanceof Subtract) {
      int common = Math.max(leftScale, rightScale);
      return (left, right) ->
          left.shifted(common - leftScale)
              .plus(right.shifted(common - rightScale), operator instanceof Subtract)
              .shifted(scale - common)
              .within(limit);
    } else if (operator instanceof Multiply) {
      return (left, right) ->
          left.times(right).shifted(scale - leftScale - rightScale).within(limit);
    }
    // A null divisor may hold a zero too; Spark's code then sorts that batch out.
    return operator instanceof Remainder && operator.dataType() instanceof IntegralType
        ? Numbers::remainder
        : null;
  }

  private static boolean isNumber(DataType type) {
    return type instanceof IntegralType || type instanceof DecimalType;
  }

  private static int scale(DataType type) {
    return type instanceof DecimalType decimal ? decimal.scale() : 0;
  }

  /** The greatest magnitude that is sure to fit a type. */
  private static long limit(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.precision() > ValueKind.LONG_DECIMAL_DIGITS
          ? Long.MAX_VALUE
          : Numbers.powerOfTen(decimal.precision()) - 1;
    }
    return Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * type.defaultSize());
  }
}
