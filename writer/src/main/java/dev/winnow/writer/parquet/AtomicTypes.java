package dev.winnow.writer.parquet;

import static org.apache.parquet.format.Type.BOOLEAN;
import static org.apache.parquet.format.Type.BYTE_ARRAY;
import static org.apache.parquet.format.Type.DOUBLE;
import static org.apache.parquet.format.Type.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.format.Type.FLOAT;
import static org.apache.parquet.format.Type.INT32;
import static org.apache.parquet.format.Type.INT64;

import dev.winnow.format.value.ValueKind;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;

/** The physical and logical Parquet type of each atomic Iceberg type. */
final class AtomicTypes {
  private static final int INT_DECIMAL_DIGITS = 9;
  private static final int UUID_BYTES = 16;

  private AtomicTypes() {}

  static void describe(Type type, SchemaElement element) {
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    switch (type.typeId()) {
      case BOOLEAN -> element.setType(BOOLEAN);
      case INTEGER -> element.setType(INT32);
      case LONG -> element.setType(INT64);
      case FLOAT -> element.setType(FLOAT);
      case DOUBLE -> element.setType(DOUBLE);
      case BINARY -> element.setType(BYTE_ARRAY);
      case DECIMAL -> describeDecimal((Types.DecimalType) type, element);
      case UNKNOWN -> element.setType(INT32).setLogicalType(LogicalType.UNKNOWN(new NullType()));
      case DATE ->
          element
              .setType(INT32)
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIME ->
          element.setType(INT64).setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case TIMESTAMP ->
          describeTimestamp(((Types.TimestampType) type).shouldAdjustToUTC(), micros, element);
      case TIMESTAMP_NANO ->
          describeTimestamp(
              ((Types.TimestampNanoType) type).shouldAdjustToUTC(),
              TimeUnit.NANOS(new NanoSeconds()),
              element);
      case STRING ->
          element
              .setType(BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case UUID ->
          element
              .setType(FIXED_LEN_BYTE_ARRAY)
              .setType_length(UUID_BYTES)
              .setLogicalType(LogicalType.UUID(new UUIDType()));
      case FIXED ->
          element.setType(FIXED_LEN_BYTE_ARRAY).setType_length(((Types.FixedType) type).length());
      default ->
          throw new UnsupportedOperationException(
              "Cannot write column \"" + element.getName() + "\" of type " + type);
    }
  }

  private static void describeTimestamp(boolean isInstant, TimeUnit unit, SchemaElement element) {
    element
        .setType(INT64)
        .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(isInstant, unit)));
    if (isInstant && unit.isSetMICROS()) {
      element.setConverted_type(ConvertedType.TIMESTAMP_MICROS);
    }
  }

  private static void describeDecimal(Types.DecimalType type, SchemaElement element) {
    element
        .setPrecision(type.precision())
        .setScale(type.scale())
        .setConverted_type(ConvertedType.DECIMAL)
        .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.precision())));
    if (ValueKind.of(type) == ValueKind.LONG) {
      element.setType(type.precision() <= INT_DECIMAL_DIGITS ? INT32 : INT64);
    } else {
      element
          .setType(FIXED_LEN_BYTE_ARRAY)
          .setType_length(TypeUtil.decimalRequiredBytes(type.precision()));
    }
  }
}
