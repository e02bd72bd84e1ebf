package dev.winnow.spark.catalyst.filter;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/**
 * A predicate that compares one expression with constants. For a value in neither set, it is null.
 */
public record ValueTest(Expression subject, ValueSet whenTrue, ValueSet whenFalse) {
  private static final Value ZERO = Value.of(SortableDouble.ZERO);
  private static final Value NEGATIVE_ZERO = Value.of(SortableDouble.NEGATIVE_ZERO);

  /** Null if the predicate has another form. */
  public static @Nullable ValueTest of(Expression predicate) {
    if (predicate instanceof IsNull test) {
      return nullTest(test.child());
    } else if (predicate instanceof IsNotNull test) {
      ValueTest isNull = nullTest(test.child());
      return new ValueTest(test.child(), isNull.whenFalse, isNull.whenTrue);
    } else if (predicate instanceof IsNaN test) {
      return neverNull(test.child(), ValueSet.atLeast(Value.of(SortableDouble.NAN)));
    } else if (predicate instanceof BinaryComparison comparison) {
      return comparison(comparison);
    } else if (predicate instanceof InSet in) {
      return membership(in.child(), asJava(in.hset()));
    } else if (predicate instanceof In in && in.inSetConvertible()) {
      return membership(
          in.value(), asJava(in.list()).stream().map(item -> ((Literal) item).value()).toList());
    }
    return null;
  }

  /** The values that Spark holds equal to one of the constants that are not null. */
  public static ValueSet equalTo(Collection<?> constants, DataType type) {
    List<Value> values = new ArrayList<>();
    for (Object constant : constants) {
      if (constant != null) {
        Value value = SparkValues.toValue(constant, type);
        values.addAll(isZero(value, type) ? List.of(NEGATIVE_ZERO, ZERO) : List.of(value));
      }
    }
    return ValueSet.of(kind(type), values);
  }

  private static ValueTest nullTest(Expression subject) {
    return neverNull(subject, ValueSet.onlyNull(kind(subject.dataType())));
  }

  private static ValueTest neverNull(Expression subject, ValueSet whenTrue) {
    return new ValueTest(subject, whenTrue, whenTrue.otherValues().withNull(!whenTrue.hasNull()));
  }

  private static @Nullable ValueTest membership(Expression subject, Collection<?> constants) {
    if (constants.isEmpty() || !SparkValues.isOrdered(subject.dataType())) {
      return null;
    }
    ValueSet members = equalTo(constants, subject.dataType());
    boolean isNeverFalse = constants.stream().anyMatch(Objects::isNull);
    return new ValueTest(
        subject,
        members,
        isNeverFalse ? ValueSet.of(members.kind(), List.of()) : members.otherValues());
  }

  private static @Nullable ValueTest comparison(BinaryComparison comparison) {
    boolean isFlipped = !(comparison.right() instanceof Literal);
    Expression subject = isFlipped ? comparison.right() : comparison.left();
    Expression other = isFlipped ? comparison.left() : comparison.right();
    if (!(other instanceof Literal constant) || !SparkValues.isOrdered(subject.dataType())) {
      return null;
    }
    DataType type = constant.dataType();
    if (constant.value() == null) {
      ValueSet none = ValueSet.of(kind(type), List.of());
      return comparison instanceof EqualNullSafe
          ? nullTest(subject)
          : new ValueTest(subject, none, none);
    }
    Value value = SparkValues.toValue(constant.value(), type);
    Value low = isZero(value, type) ? NEGATIVE_ZERO : value;
    Value high = isZero(value, type) ? ZERO : value;
    if (comparison instanceof EqualNullSafe) {
      return neverNull(subject, ValueSet.between(low, high));
    }
    boolean isLess = comparison instanceof LessThan || comparison instanceof LessThanOrEqual;
    boolean isStrict = comparison instanceof LessThan || comparison instanceof GreaterThan;
    ValueSet passing;
    if (comparison instanceof EqualTo) {
      passing = ValueSet.between(low, high);
    } else if (isLess != isFlipped) {
      passing = isStrict ? ValueSet.below(low) : ValueSet.atMost(high);
    } else {
      passing = isStrict ? ValueSet.above(high) : ValueSet.atLeast(low);
    }
    return new ValueTest(subject, passing, passing.otherValues());
  }

  private static boolean isZero(Value value, DataType type) {
    return (type instanceof DoubleType || type instanceof FloatType)
        && (value.equals(ZERO) || value.equals(NEGATIVE_ZERO));
  }

  static ValueKind kind(DataType type) {
    if (type instanceof UserDefinedType<?> custom) {
      return kind(custom.sqlType());
    }
    boolean isBytes =
        type instanceof StringType
            || type instanceof BinaryType
            || (type instanceof DecimalType decimal
                && decimal.precision() > ValueKind.LONG_DECIMAL_DIGITS);
    return isBytes ? ValueKind.BYTES : ValueKind.LONG;
  }
}
