package dev.winnow.spark.catalyst.filter;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.spark.vector.SparkValues;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TimestampToLongBase;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * A function of one date, timestamp or integer that never falls as its input rises, except where a
 * clock is put back. It is inverted by bisection on Spark's own code, so no calendar rule is
 * repeated here.
 */
public final class MonotonicFunction {
  private static final int MAX_RANGES = 64;
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  /** About 27,000 years either side of 1970: no function overflows within them. */
  private static final long SEARCHED_DAYS = 10_000_000;

  /** Two offsets from UTC differ by at most 36 hours, and a function converts at most twice. */
  private static final long CLOCK_CHANGE_REACH = 3 * MICROS_PER_DAY;

  private final Expression input;
  private final Expression bound;
  private final long limit;
  private final @Nullable ZoneRules zone;

  private MonotonicFunction(Expression function, Expression input) {
    this.input = input;
    BoundReference argument = new BoundReference(0, input.dataType(), false);
    this.bound = function.mapChildren(child -> child.equals(input) ? argument : child);
    this.limit =
        input.dataType() instanceof LongType
            ? Long.MAX_VALUE / 2
            : SEARCHED_DAYS * (input.dataType() instanceof DateType ? 1 : MICROS_PER_DAY);
    this.zone =
        function instanceof TimeZoneAwareExpression zoned
                && input.dataType() instanceof TimestampType
            ? zoned.zoneId().getRules()
            : null;
  }

  /** Null for any other expression. */
  static @Nullable MonotonicFunction of(Expression expression) {
    Expression input = null;
    if (expression instanceof Year
        || expression instanceof UnixDate
        || expression instanceof TimestampToLongBase) {
      input = expression.children().head();
    } else if (expression instanceof Cast cast && isMoment(cast.child().dataType())) {
      boolean isDay =
          cast.child().dataType() instanceof DateType || cast.dataType() instanceof DateType;
      boolean isSeconds =
          cast.child().dataType() instanceof TimestampType && cast.dataType() instanceof LongType;
      input = (isDay && isMoment(cast.dataType())) || isSeconds ? cast.child() : null;
    } else if (expression instanceof TruncDate cut && cut.format() instanceof Literal) {
      input = cut.date();
    } else if (expression instanceof TruncTimestamp cut && cut.format() instanceof Literal) {
      input = cut.timestamp();
    } else if (expression instanceof IntegralDivide quotient
        && quotient.right() instanceof Literal divisor
        && divisor.value() instanceof Long number
        && number > 0
        && divisor.dataType() instanceof LongType) {
      input = quotient.left();
    }
    MonotonicFunction function = input == null ? null : new MonotonicFunction(expression, input);
    // An unknown unit makes every result null.
    return function == null || function.apply(0) == null ? null : function;
  }

  private static boolean isMoment(DataType type) {
    return type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  Expression input() {
    return input;
  }

  /**
   * A set that holds an expression's value for each given value of the column beneath it. Null
   * unless all that lies between them is monotonic.
   */
  public static @Nullable ValueSet resultsOf(Expression expression, ValueSet inputs) {
    Expression subject = Terms.withoutWidening(expression);
    if (Terms.isPath(subject)) {
      return inputs;
    }
    MonotonicFunction function = of(subject);
    ValueSet arguments = function == null ? null : resultsOf(function.input, inputs);
    // A try_cast gives null for a date too far away for a timestamp.
    boolean mayOverflow =
        subject instanceof Cast cast
            && cast.isTryCast()
            && cast.child().dataType() instanceof DateType;
    return function == null || arguments == null
        ? null
        : byRanges(arguments, function::resultsFor).withNull(arguments.hasNull() || mayOverflow);
  }

  private ValueSet resultsFor(Value start, @Nullable Value end) {
    ValueSet results = ValueSet.notNull(ValueKind.LONG);
    if (start.asLong() > -limit) {
      long first = Math.min(start.asLong(), limit);
      results = ValueSet.atLeast(result(first - slack(first)));
    }
    if (end == null || end.asLong() >= limit) {
      return results;
    }
    long last = Math.max(end.asLong(), -limit) - 1;
    return results.intersect(ValueSet.atMost(result(last + slack(last))));
  }

  private Value result(long argument) {
    return Value.of(requireNonNull(apply(argument)).longValue());
  }

  /** A set that holds every input whose result is among the given ones. */
  ValueSet inputsFor(ValueSet results) {
    return byRanges(results, this::inputsFor);
  }

  private static ValueSet byRanges(
      ValueSet values, BiFunction<Value, @Nullable Value, ValueSet> ofRange) {
    int count = values.rangeCount();
    if (count > MAX_RANGES) {
      return ofRange.apply(values.range(0).start(), values.range(count - 1).end());
    }
    ValueSet mapped = ValueSet.of(ValueKind.LONG, List.of());
    for (int i = 0; i < count; i++) {
      mapped = mapped.union(ofRange.apply(values.range(i).start(), values.range(i).end()));
    }
    return mapped;
  }

  private ValueSet inputsFor(Value start, @Nullable Value end) {
    ValueSet inputs = ValueSet.notNull(ValueKind.LONG);
    long first = firstReaching(start.asLong());
    if (first > -limit) {
      inputs = ValueSet.atLeast(Value.of(first - slack(first)));
    }
    long after = end == null ? limit : firstReaching(end.asLong());
    return after < limit
        ? inputs.intersect(ValueSet.below(Value.of(after + slack(after))))
        : inputs;
  }

  /** The least searched input whose result is at least the given one, or else the last. */
  private long firstReaching(long result) {
    long low = -limit;
    long high = limit;
    while (low < high) {
      long middle = (low + high) >> 1;
      if (requireNonNull(apply(middle)).longValue() >= result) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** How far from a border a change of the clocks may put inputs that belong on its other side. */
  private long slack(long border) {
    ZoneOffsetTransition next =
        zone == null
            ? null
            : zone.nextTransition(DateTimeUtils.microsToInstant(border - CLOCK_CHANGE_REACH));
    boolean isNear =
        next != null
            && !next.getInstant()
                .isAfter(DateTimeUtils.microsToInstant(border + CLOCK_CHANGE_REACH));
    return isNear ? CLOCK_CHANGE_REACH : 0;
  }

  private @Nullable Number apply(long argument) {
    Object value = SparkValues.fromValue(Value.of(argument), input.dataType());
    return (Number) bound.eval(new GenericInternalRow(new Object[] {value}));
  }
}
