package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** From a column's physical values to those of the wanted type. Fresh vectors change in place. */
final class Conversions {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final UnaryOperator<Vector> NONE = UnaryOperator.identity();

  private Conversions() {}

  /** Null if the column cannot be read as that type. */
  static @Nullable UnaryOperator<Vector> between(SchemaElement stored, Type wanted) {
    if (wanted instanceof Types.DecimalType decimal) {
      return toDecimal(stored, decimal);
    }
    Type.TypeID id = wanted.typeId();
    boolean isTemporal =
        id == Type.TypeID.TIME || id == Type.TypeID.TIMESTAMP || id == Type.TypeID.TIMESTAMP_NANO;
    TimeUnit unit = id == Type.TypeID.TIMESTAMP_NANO ? TimeUnit.NANOSECONDS : TimeUnit.MICROSECONDS;
    boolean isInteger = id == Type.TypeID.INTEGER || id == Type.TypeID.LONG;
    return switch (stored.getType()) {
      case BOOLEAN -> id == Type.TypeID.BOOLEAN ? NONE : null;
      case INT32 -> {
        if (isTemporal) {
          yield rescale(unitOf(stored), unit);
        }
        boolean isUnsigned = stored.getConverted_type() == ConvertedType.UINT_32;
        yield !isInteger && id != Type.TypeID.DATE
            ? null
            : isUnsigned ? Conversions::unsigned : NONE;
      }
      case INT64 ->
          isTemporal ? rescale(unitOf(stored), unit) : id == Type.TypeID.LONG ? NONE : null;
      case INT96 -> isTemporal ? vector -> fromJulian((BytesVector) vector, unit) : null;
      case FLOAT ->
          id == Type.TypeID.FLOAT || id == Type.TypeID.DOUBLE ? Conversions::floats : null;
      case DOUBLE -> id == Type.TypeID.DOUBLE ? Conversions::doubles : null;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          ValueKind.of(wanted) == ValueKind.BYTES ? NONE : null;
    };
  }

  private static @Nullable UnaryOperator<Vector> toDecimal(
      SchemaElement stored, Types.DecimalType wanted) {
    LogicalType logical = stored.getLogicalType();
    boolean isAnnotated = logical != null && logical.isSetDECIMAL();
    int precision = isAnnotated ? logical.getDECIMAL().getPrecision() : stored.getPrecision();
    int scale = isAnnotated ? logical.getDECIMAL().getScale() : stored.getScale();
    if (precision == 0 || precision > wanted.precision() || scale != wanted.scale()) {
      return null;
    }
    return ValueKind.of(wanted) == ValueKind.LONG ? Conversions::narrow : Conversions::wide;
  }

  /** Null if the column does not say, and so is in the table's unit. */
  private static @Nullable TimeUnit unitOf(SchemaElement stored) {
    LogicalType logical = stored.getLogicalType();
    if (logical != null && (logical.isSetTIMESTAMP() || logical.isSetTIME())) {
      org.apache.parquet.format.TimeUnit unit =
          logical.isSetTIME() ? logical.getTIME().getUnit() : logical.getTIMESTAMP().getUnit();
      if (unit.isSetNANOS()) {
        return TimeUnit.NANOSECONDS;
      }
      return unit.isSetMILLIS() ? TimeUnit.MILLISECONDS : TimeUnit.MICROSECONDS;
    }
    if (!stored.isSetConverted_type()) {
      return null;
    }
    return switch (stored.getConverted_type()) {
      case DATE -> TimeUnit.DAYS;
      case TIME_MILLIS, TIMESTAMP_MILLIS -> TimeUnit.MILLISECONDS;
      case TIME_MICROS, TIMESTAMP_MICROS -> TimeUnit.MICROSECONDS;
      default -> null;
    };
  }

  private static @Nullable UnaryOperator<Vector> rescale(@Nullable TimeUnit from, TimeUnit to) {
    long factor = from == null ? 1 : to.convert(1, from);
    if (factor <= 1) {
      return factor == 1 ? NONE : null;
    }
    return vector -> {
      long[] values = ((LongVector) vector).values();
      for (int i = 0; i < vector.size(); i++) {
        values[i] = Math.multiplyExact(values[i], factor);
      }
      return vector;
    };
  }

  private static Vector unsigned(Vector vector) {
    long[] values = ((LongVector) vector).values();
    for (int i = 0; i < vector.size(); i++) {
      values[i] &= 0xFFFF_FFFFL;
    }
    return vector;
  }

  private static Vector floats(Vector vector) {
    long[] values = ((LongVector) vector).values();
    for (int i = 0; i < vector.size(); i++) {
      values[i] = SortableDouble.encode(Float.intBitsToFloat((int) values[i]));
    }
    return vector;
  }

  private static Vector doubles(Vector vector) {
    long[] values = ((LongVector) vector).values();
    for (int i = 0; i < vector.size(); i++) {
      values[i] = SortableDouble.encode(Double.longBitsToDouble(values[i]));
    }
    return vector;
  }

  /** An INT96 is the nanosecond of the day, then the Julian day. */
  private static Vector fromJulian(BytesVector vector, TimeUnit unit) {
    long[] values = new long[vector.size()];
    for (int i = 0; i < values.length; i++) {
      if (!vector.isNull(i)) {
        long nanos = LittleEndian.getLong(vector.data(), vector.starts()[i]);
        int day = LittleEndian.getInt(vector.data(), vector.starts()[i] + Long.BYTES);
        values[i] =
            unit.convert(day - JULIAN_DAY_OF_EPOCH, TimeUnit.DAYS)
                + unit.convert(nanos, TimeUnit.NANOSECONDS);
      }
    }
    return new LongVector(values.length, vector.nulls(), values);
  }

  private static Vector narrow(Vector vector) {
    if (!(vector instanceof BytesVector bytes)) {
      return vector;
    }
    long[] values = new long[bytes.size()];
    for (int i = 0; i < values.length; i++) {
      int start = bytes.starts()[i];
      int end = start + bytes.lengths()[i];
      long value = start == end ? 0 : bytes.data()[start];
      for (int at = start + 1; at < end; at++) {
        value = value << Byte.SIZE | Byte.toUnsignedInt(bytes.data()[at]);
      }
      values[i] = value;
    }
    return new LongVector(values.length, bytes.nulls(), values);
  }

  private static Vector wide(Vector vector) {
    int size = vector.size();
    byte[] data = new byte[Math.multiplyExact(size, WideDecimal.BYTES)];
    int[] starts = new int[size];
    int[] lengths = new int[size];
    Arrays.fill(lengths, WideDecimal.BYTES);
    byte[] word = new byte[Long.BYTES];
    for (int i = 0; i < size; i++) {
      starts[i] = i * WideDecimal.BYTES;
      if (vector instanceof BytesVector bytes && bytes.lengths()[i] > 0) {
        int length = Math.min(bytes.lengths()[i], WideDecimal.BYTES);
        int start = bytes.starts()[i] + bytes.lengths()[i] - length;
        WideDecimal.encode(bytes.data(), start, length, data, starts[i]);
      } else {
        long value = vector instanceof LongVector longs ? longs.values()[i] : 0;
        LittleEndian.putLong(word, 0, Long.reverseBytes(value));
        WideDecimal.encode(word, 0, Long.BYTES, data, starts[i]);
      }
    }
    return new BytesVector(size, vector.nulls(), data, starts, lengths);
  }
}
