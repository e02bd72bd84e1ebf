package dev.winnow.spark.vector;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Converts single values between the core's forms and Spark's internal objects. */
public final class SparkValues {
  private static final long COMPACT_DECIMAL_LIMIT = 1_000_000_000_000_000_000L;

  private SparkValues() {}

  /** Whether Spark compares values of this type as the core does, apart from signed zeros. */
  public static boolean isOrdered(DataType type) {
    if (type instanceof StringType text) {
      return text.isUTF8BinaryCollation();
    }
    return type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof BinaryType
        || type instanceof DatetimeType
        || type instanceof AnsiIntervalType;
  }

  /** The core's form of an atomic value that is not null. */
  public static Value toValue(Object value, DataType type) {
    if (value instanceof UTF8String text) {
      return Value.of(text.getBytes());
    } else if (value instanceof byte[] bytes) {
      return Value.of(bytes);
    } else if (value instanceof Boolean truth) {
      return Value.of(truth);
    } else if (value instanceof Double || value instanceof Float) {
      return Value.of(SortableDouble.encode(((Number) value).doubleValue()));
    } else if (value instanceof Decimal number) {
      DecimalType decimal = (DecimalType) type;
      BigInteger digits = number.toJavaBigDecimal().setScale(decimal.scale()).unscaledValue();
      return decimal.precision() <= ValueKind.LONG_DECIMAL_DIGITS
          ? Value.of(digits.longValueExact())
          : Value.of(WideDecimal.encode(digits));
    }
    return Value.of(((Number) value).longValue());
  }

  /** Spark's form of an atomic value. */
  public static Object fromValue(Value value, DataType type) {
    return value.kind() == ValueKind.LONG
        ? fromLong(value.asLong(), type)
        : fromBytes(value.asBytes(), 0, value.asBytes().length, type);
  }

  /** One row of several vectors, as plain objects that any of Spark's code can read. */
  public static InternalRow row(List<Vector> vectors, int row, List<DataType> types) {
    Object[] fields = new Object[types.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = get(vectors.get(i), row, types.get(i));
    }
    return new GenericInternalRow(fields);
  }

  /** One value of a vector of any type. */
  public static @Nullable Object get(Vector vector, int row, DataType type) {
    if (vector.isNull(row)) {
      return null;
    } else if (type instanceof UserDefinedType<?> custom) {
      return get(vector, row, custom.sqlType());
    } else if (vector instanceof DictionaryVector coded) {
      return get(coded.dictionary(), coded.codes()[row], type);
    } else if (vector instanceof LongVector longs) {
      return fromLong(longs.values()[row], type);
    } else if (vector instanceof BytesVector bytes) {
      return fromBytes(bytes.data(), bytes.starts()[row], bytes.lengths()[row], type);
    } else if (vector instanceof ListVector lists) {
      return list(lists, row, type);
    }
    List<Vector> fields = ((StructVector) vector).fields();
    if (type instanceof StructType struct) {
      return row(fields, row, fieldTypes(struct));
    }
    return new VariantVal(
        (byte[]) get(fields.get(1), row, DataTypes.BinaryType),
        (byte[]) get(fields.get(0), row, DataTypes.BinaryType));
  }

  public static List<DataType> fieldTypes(StructType struct) {
    return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
  }

  private static Object list(ListVector lists, int row, DataType type) {
    int start = lists.offsets()[row];
    int end = lists.offsets()[row + 1];
    if (type instanceof MapType map) {
      List<Vector> entries = ((StructVector) lists.elements()).fields();
      return new ArrayBasedMapData(
          array(entries.get(0), start, end, map.keyType()),
          array(entries.get(1), start, end, map.valueType()));
    }
    return array(lists.elements(), start, end, ((ArrayType) type).elementType());
  }

  private static ArrayData array(Vector elements, int start, int end, DataType type) {
    Object[] values = new Object[end - start];
    for (int i = 0; i < values.length; i++) {
      values[i] = get(elements, start + i, type);
    }
    return new GenericArrayData(values);
  }

  private static Object fromLong(long value, DataType type) {
    if (type instanceof IntegerType
        || type instanceof DateType
        || type instanceof YearMonthIntervalType) {
      return (int) value;
    } else if (type instanceof DecimalType decimal) {
      return Decimal.createUnsafe(value, decimal.precision(), decimal.scale());
    } else if (type instanceof DoubleType) {
      return SortableDouble.decode(value);
    } else if (type instanceof FloatType) {
      return (float) SortableDouble.decode(value);
    } else if (type instanceof BooleanType) {
      return value != 0;
    } else if (type instanceof ShortType) {
      return (short) value;
    } else if (type instanceof ByteType) {
      return (byte) value;
    }
    return value;
  }

  private static Object fromBytes(byte[] data, int start, int length, DataType type) {
    if (type instanceof StringType) {
      return UTF8String.fromBytes(data, start, length);
    }
    return type instanceof DecimalType decimal
        ? wideDecimal(data, start, decimal.precision(), decimal.scale())
        : Arrays.copyOfRange(data, start, start + length);
  }

  /** Whether the {@link WideDecimal} at an offset is its {@link #lowBits}. */
  public static boolean fitsLong(byte[] data, int start) {
    return (ByteBuffer.wrap(data).getLong(start) ^ Long.MIN_VALUE) == lowBits(data, start) >> 63;
  }

  public static long lowBits(byte[] data, int start) {
    return ByteBuffer.wrap(data).getLong(start + Long.BYTES);
  }

  static Decimal wideDecimal(byte[] data, int start, int precision, int scale) {
    long low = lowBits(data, start);
    // Most values of a wide type are small, and Spark computes far faster on its compact form.
    return fitsLong(data, start) && low > -COMPACT_DECIMAL_LIMIT && low < COMPACT_DECIMAL_LIMIT
        ? Decimal.createUnsafe(low, precision, scale)
        : Decimal.apply(new BigDecimal(WideDecimal.decode(data, start), scale), precision, scale);
  }
}
