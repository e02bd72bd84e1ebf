package dev.winnow.format.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Converts between values and the two forms in which Iceberg holds them. */
public final class IcebergValues {
  private IcebergValues() {}

  /** From Iceberg's in-memory form, as in partition tuples and defaults. */
  public static Value fromJava(Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> Value.of((Boolean) value);
      case FLOAT, DOUBLE -> Value.of(SortableDouble.encode(((Number) value).doubleValue()));
      case DECIMAL -> ofUnscaled(type, ((BigDecimal) value).unscaledValue());
      case STRING -> Value.of(value.toString());
      case UUID -> Value.of(UUIDUtil.convert((UUID) value));
      case BINARY, FIXED -> Value.of(ByteBuffers.toByteArray((ByteBuffer) value));
      default -> Value.of(((Number) value).longValue());
    };
  }

  /** To Iceberg's in-memory form. Bytes of a string that are not UTF-8 become U+FFFD. */
  public static Object toJava(Type type, Value value) {
    return switch (type.typeId()) {
      case BOOLEAN -> value.asLong() != 0;
      case INTEGER, DATE -> (int) value.asLong();
      case FLOAT -> (float) SortableDouble.decode(value.asLong());
      case DOUBLE -> SortableDouble.decode(value.asLong());
      case DECIMAL -> new BigDecimal(unscaled(value), ((Types.DecimalType) type).scale());
      case STRING -> new String(value.asBytes(), StandardCharsets.UTF_8);
      case UUID -> UUIDUtil.convert(value.asBytes());
      case BINARY, FIXED -> ByteBuffer.wrap(value.asBytes());
      default -> value.asLong();
    };
  }

  /** From Iceberg's single-value serialisation, also when written before a widening. */
  public static Value fromBound(Type type, ByteBuffer bound) {
    return type.typeId() == Type.TypeID.STRING
        ? Value.of(ByteBuffers.toByteArray(bound))
        : fromJava(type, Conversions.fromByteBuffer(type, bound));
  }

  /** The value of a decimal type with the given unscaled digits. */
  public static Value ofUnscaled(Type type, BigInteger unscaled) {
    return ValueKind.of(type) == ValueKind.LONG
        ? Value.of(unscaled.longValueExact())
        : Value.of(WideDecimal.encode(unscaled));
  }

  /** The unscaled digits of a decimal value of either kind. */
  public static BigInteger unscaled(Value value) {
    return value.kind() == ValueKind.LONG
        ? BigInteger.valueOf(value.asLong())
        : WideDecimal.decode(value.asBytes(), 0);
  }
}
