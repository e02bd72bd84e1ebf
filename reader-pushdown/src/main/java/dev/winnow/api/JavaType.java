package dev.winnow.api;

import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The Java class that stands for each atomic type, as Spark declared it. */
enum JavaType {
  BOOLEAN("Boolean"),
  BYTE("number"),
  SHORT("number"),
  INTEGER("number"),
  LONG("number"),
  FLOAT("number"),
  DOUBLE("number"),
  DECIMAL("number"),
  STRING("String"),
  BINARY("byte[]"),
  DATE("LocalDate"),
  INSTANT("Instant"),
  DATE_TIME("LocalDateTime"),
  TIME("LocalTime"),
  PERIOD("Period of years and months"),
  DURATION("Duration");

  private final String accepted;

  JavaType(String accepted) {
    this.accepted = accepted;
  }

  /** What a caller may give as a value of this type. */
  String accepted() {
    return accepted;
  }

  /** Spark's type in SQL where Iceberg has no such type, and else empty. */
  static String declared(Types.NestedField field, Map<String, String> properties) {
    return properties
        .getOrDefault(TableDefinition.FIELD_PROPERTY_PREFIX + field.fieldId() + ".spark-type", "")
        .toUpperCase(Locale.ROOT);
  }

  static JavaType of(Types.NestedField field, Map<String, String> properties) {
    String declared = declared(field, properties);
    return switch (field.type().typeId()) {
      case BOOLEAN -> BOOLEAN;
      case INTEGER ->
          switch (declared) {
            case "TINYINT" -> BYTE;
            case "SMALLINT" -> SHORT;
            default -> declared.startsWith("INTERVAL") ? PERIOD : INTEGER;
          };
      case LONG ->
          declared.startsWith("INTERVAL") ? DURATION : declared.startsWith("TIME") ? TIME : LONG;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case DECIMAL -> DECIMAL;
      case STRING -> STRING;
      case DATE -> DATE;
      case TIME -> TIME;
      case TIMESTAMP ->
          ((Types.TimestampType) field.type()).shouldAdjustToUTC() ? INSTANT : DATE_TIME;
      case TIMESTAMP_NANO ->
          ((Types.TimestampNanoType) field.type()).shouldAdjustToUTC() ? INSTANT : DATE_TIME;
      default -> BINARY;
    };
  }

  /** Whether a time is stored in nanoseconds, and not in microseconds. */
  boolean countsNanos(Type stored) {
    return stored.typeId() == (this == TIME ? Type.TypeID.LONG : Type.TypeID.TIMESTAMP_NANO);
  }

  RowShape.Getter getter(Type stored) {
    ChronoUnit unit = countsNanos(stored) ? ChronoUnit.NANOS : ChronoUnit.MICROS;
    return switch (this) {
      case BOOLEAN -> (values, row) -> number(values, row) != 0;
      case BYTE -> (values, row) -> (byte) number(values, row);
      case SHORT -> (values, row) -> (short) number(values, row);
      case INTEGER -> (values, row) -> (int) number(values, row);
      case LONG -> JavaType::number;
      case FLOAT -> (values, row) -> (float) SortableDouble.decode(number(values, row));
      case DOUBLE -> (values, row) -> SortableDouble.decode(number(values, row));
      case DECIMAL -> (values, row) -> decimal(values, row, ((Types.DecimalType) stored).scale());
      case STRING -> (values, row) -> text((BytesVector) values, row);
      case BINARY -> (values, row) -> Objects.requireNonNull(values.value(row)).asBytes();
      case DATE -> (values, row) -> LocalDate.ofEpochDay(number(values, row));
      case INSTANT -> (values, row) -> Instant.EPOCH.plus(number(values, row), unit);
      case DATE_TIME ->
          (values, row) ->
              LocalDateTime.ofInstant(
                  Instant.EPOCH.plus(number(values, row), unit), ZoneOffset.UTC);
      case TIME -> (values, row) -> LocalTime.MIDNIGHT.plus(number(values, row), unit);
      case PERIOD -> (values, row) -> Period.ofMonths((int) number(values, row)).normalized();
      case DURATION -> (values, row) -> Duration.of(number(values, row), unit);
    };
  }

  private static long number(Vector values, int row) {
    return ((LongVector) values).values()[row];
  }

  private static String text(BytesVector values, int row) {
    return new String(
        values.data(), values.starts()[row], values.lengths()[row], StandardCharsets.UTF_8);
  }

  private static BigDecimal decimal(Vector values, int row, int scale) {
    return values instanceof BytesVector wide
        ? new BigDecimal(WideDecimal.decode(wide.data(), wide.starts()[row]), scale)
        : BigDecimal.valueOf(number(values, row), scale);
  }
}
