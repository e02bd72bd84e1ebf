package dev.winnow.format.value;

import org.apache.iceberg.types.Type;

/**
 * FLOAT and DOUBLE values as longs in numeric order. All NaNs are one value, above infinity; -0.0
 * lies just below 0.0. A float is widened first, so widening a column changes no index.
 */
public final class SortableDouble {
  public static final long NAN = encode(Double.NaN);
  public static final long ZERO = encode(0.0);
  public static final long NEGATIVE_ZERO = encode(-0.0);

  private SortableDouble() {}

  /** Whether a type's values have this form. */
  public static boolean holds(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }

  public static long encode(double value) {
    return flipIfNegative(Double.doubleToLongBits(value));
  }

  public static double decode(long sortable) {
    return Double.longBitsToDouble(flipIfNegative(sortable));
  }

  private static long flipIfNegative(long bits) {
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }
}
