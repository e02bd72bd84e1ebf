package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * The date, the hour, or the start of the day, hour or minute of a timestamp column. Between two
 * changes of a zone's clocks these are plain arithmetic; a batch near a change is left to Spark.
 *
 * @param ofLocalTime from the microseconds on the zone's clocks
 * @param isInstant whether the result is a local time that must be turned back into an instant
 */
record ClockKernel(int input, ZoneRules zone, LongUnaryOperator ofLocalTime, boolean isInstant)
    implements Kernel {
  private static final long MINUTE = 60_000_000;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;
  private static final long MARGIN = 3 * DAY;

  /** Null for any other expression. */
  static @Nullable Kernel of(Expression bound) {
    if (!(bound instanceof TimeZoneAwareExpression zoned)
        || bound.children().isEmpty()
        || !(bound.children().last() instanceof BoundReference input)
        || !(input.dataType() instanceof TimestampType
            || input.dataType() instanceof TimestampNTZType)) {
      return null;
    }
    LongUnaryOperator function = null;
    if (bound instanceof Cast && bound.dataType() instanceof DateType) {
      function = local -> Math.floorDiv(local, DAY);
    } else if (bound instanceof Hour) {
      function = local -> Math.floorMod(local, DAY) / HOUR;
    } else if (bound instanceof TruncTimestamp cut && cut.format() instanceof Literal unit) {
      function =
          switch (String.valueOf(unit.value()).toUpperCase(Locale.ROOT)) {
            case "DAY", "DD" -> local -> local - Math.floorMod(local, DAY);
            case "HOUR" -> local -> local - Math.floorMod(local, HOUR);
            case "MINUTE" -> local -> local - Math.floorMod(local, MINUTE);
            default -> null;
          };
    }
    ZoneId zone = input.dataType() instanceof TimestampType ? zoned.zoneId() : ZoneOffset.UTC;
    return function == null
        ? null
        : new ClockKernel(
            input.ordinal(), zone.getRules(), function, bound instanceof TruncTimestamp);
  }

  @Override
  public Numbers apply(List<Vector> inputs) {
    LongVector instants = (LongVector) inputs.get(input).flatten();
    long[] values = instants.values();
    long offset = offset(instants);
    long back = isInstant ? offset : 0;
    long[] results = new long[instants.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = ofLocalTime.applyAsLong(values[row] + offset) - back;
    }
    return Numbers.of(new LongVector(results.length, instants.nulls(), results));
  }

  /** The zone's one offset for all of a batch. */
  private long offset(LongVector instants) {
    long first = Long.MAX_VALUE;
    long last = Long.MIN_VALUE;
    for (int row = 0; row < instants.size(); row++) {
      if (!instants.isNull(row)) {
        first = Math.min(first, instants.values()[row]);
        last = Math.max(last, instants.values()[row]);
      }
    }
    Instant start = DateTimeUtils.microsToInstant(Math.subtractExact(first, MARGIN));
    Instant end = DateTimeUtils.microsToInstant(Math.addExact(last, MARGIN));
    ZoneOffsetTransition change = zone.nextTransition(start);
    Numbers.require(change == null || change.getInstant().isAfter(end));
    return zone.getOffset(start).getTotalSeconds() * (MINUTE / 60);
  }
}
