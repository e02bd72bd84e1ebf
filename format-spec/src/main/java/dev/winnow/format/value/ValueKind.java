package dev.winnow.format.value;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The two forms that atomic values take. A value's order is the order of its form. */
public enum ValueKind {
  /** A signed 64-bit integer. */
  LONG,
  /** Bytes, compared as unsigned from the left. */
  BYTES;

  /** The most digits of a decimal whose unscaled value fits a long. */
  public static final int LONG_DECIMAL_DIGITS = 18;

  /** The form of an atomic type's values. */
  public static ValueKind of(Type type) {
    return switch (type.typeId()) {
      case STRING, BINARY, FIXED, UUID -> BYTES;
      case DECIMAL -> ((Types.DecimalType) type).precision() <= LONG_DECIMAL_DIGITS ? LONG : BYTES;
      case BOOLEAN, INTEGER, LONG, FLOAT, DOUBLE, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO, UNKNOWN ->
          LONG;
      default -> throw new IllegalArgumentException(type + " is not an atomic type");
    };
  }

  /** The value that sorts before all others of this kind. */
  public Value least() {
    return this == LONG ? Value.of(Long.MIN_VALUE) : Value.of(new byte[0]);
  }
}
