package dev.winnow.api;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns the values that a caller compares with one column into the column's stored form. */
final class Literals {
  private static final Pattern CHAR = Pattern.compile("CHAR\\((\\d+)\\)");
  private static final int NANO_DIGITS = 9;
  private static final int MICRO_DIGITS = 6;

  private final Term.Column column;
  private final JavaType type;

  /** The length of a CHAR column, or -1. */
  private final int padding;

  Literals(Term.Column column, TableVersion table) {
    this.column = column;
    if (!column.type().isPrimitiveType()) {
      throw mistake(
          "is an array, map, struct or variant; test it for null, or name a field of a struct");
    }
    String declared = JavaType.declared(column.field(), table.metadata().properties());
    if (declared.contains("COLLATE") && !declared.endsWith("UTF8_BINARY")) {
      throw mistake(
          "is " + declared + ", which only Spark can compare; filter the rows after the scan");
    }
    this.type = JavaType.of(column.field(), table.metadata().properties());
    Matcher fixed = CHAR.matcher(declared);
    this.padding = fixed.lookingAt() ? Integer.parseInt(fixed.group(1)) : -1;
  }

  Place place(Object value) {
    Place place =
        switch (type) {
          case BOOLEAN -> value instanceof Boolean flag ? Place.at(Value.of(flag)) : null;
          case STRING ->
              value instanceof CharSequence || value instanceof Character
                  ? Place.at(Value.of(padded(value.toString())))
                  : null;
          case BINARY -> value instanceof byte[] bytes ? Place.at(Value.of(bytes.clone())) : null;
          case FLOAT, DOUBLE ->
              value instanceof Number number ? amongDoubles(number.doubleValue()) : null;
          default -> {
            BigDecimal units = unitsOf(modern(value));
            yield units == null ? null : Place.amongIntegers(column.type(), units);
          }
        };
    if (place == null) {
      throw mistake(
          "takes a %s, not the %s %s"
              .formatted(type.accepted(), value.getClass().getSimpleName(), value));
    }
    return place;
  }

  /** A test for a piece of text. */
  Filter matching(TextPattern.Place place, String text, boolean negated) {
    if (type != JavaType.STRING) {
      throw mistake("holds no text; compare it with a " + type.accepted());
    }
    return new Filter.Match(column, new TextPattern(place, Value.of(text)), negated);
  }

  private static Place amongDoubles(double number) {
    return number == 0
        ? new Place(
            ValueKind.LONG, Value.of(SortableDouble.NEGATIVE_ZERO), Value.of(SortableDouble.ZERO))
        : Place.at(Value.of(SortableDouble.encode(number)));
  }

  /** CHAR values are stored with spaces up to their length, and trailing spaces do not count. */
  private String padded(String text) {
    if (padding < 0) {
      return text;
    }
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end) + " ".repeat(Math.max(0, padding - text.codePointCount(0, end)));
  }

  private static Object modern(Object value) {
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate();
    } else if (value instanceof java.sql.Timestamp timestamp) {
      return timestamp.toInstant();
    }
    return value instanceof OffsetDateTime || value instanceof ZonedDateTime
        ? Instant.from((java.time.temporal.TemporalAccessor) value)
        : value;
  }

  /** The value in the units that the column counts, or null if it is of another kind. */
  private @Nullable BigDecimal unitsOf(Object value) {
    return switch (type) {
      case DATE -> value instanceof LocalDate date ? BigDecimal.valueOf(date.toEpochDay()) : null;
      case INSTANT ->
          value instanceof Instant instant ? ticks(Duration.between(Instant.EPOCH, instant)) : null;
      case DATE_TIME ->
          value instanceof LocalDateTime time
              ? ticks(Duration.between(Instant.EPOCH, time.toInstant(ZoneOffset.UTC)))
              : null;
      case TIME ->
          value instanceof LocalTime time ? ticks(Duration.ofNanos(time.toNanoOfDay())) : null;
      case DURATION -> value instanceof Duration duration ? ticks(duration) : null;
      case PERIOD ->
          value instanceof Period period && period.withYears(0).withMonths(0).isZero()
              ? BigDecimal.valueOf(period.toTotalMonths())
              : null;
      default -> value instanceof Number number ? unscaled(number) : null;
    };
  }

  private @Nullable BigDecimal unscaled(Number number) {
    if ((number instanceof Double || number instanceof Float)
        && !Double.isFinite(number.doubleValue())) {
      return null;
    }
    BigDecimal exact =
        number instanceof Long || number instanceof Integer
            ? BigDecimal.valueOf(number.longValue())
            : new BigDecimal(number.toString());
    return column.type() instanceof Types.DecimalType decimal
        ? exact.scaleByPowerOfTen(decimal.scale())
        : exact;
  }

  private BigDecimal ticks(Duration duration) {
    return BigDecimal.valueOf(duration.getSeconds())
        .add(BigDecimal.valueOf(duration.getNano(), NANO_DIGITS))
        .scaleByPowerOfTen(type.countsNanos(column.type()) ? NANO_DIGITS : MICRO_DIGITS);
  }

  private IllegalArgumentException mistake(String problem) {
    return new IllegalArgumentException("Column \"" + column.name() + "\" " + problem);
  }
}
