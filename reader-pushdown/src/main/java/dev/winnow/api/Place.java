package dev.winnow.api;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Where a caller's value lies among those that a column can hold: 2.5 lies between the integers 2
 * and 3, and 0.0 is both zeros.
 *
 * @param ceiling the least that is not below it; absent if all are
 * @param floor the greatest that is not above it; absent if all are
 */
record Place(ValueKind kind, @Nullable Value ceiling, @Nullable Value floor) {
  private static final BigDecimal WIDE_LIMIT = BigDecimal.TEN.pow(38);
  private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal GREATEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);
  private static final BigDecimal HALF = new BigDecimal("0.5");

  static Place at(Value value) {
    return new Place(value.kind(), value, value);
  }

  /** Among the whole numbers that store a type. */
  static Place amongIntegers(Type type, BigDecimal number) {
    ValueKind kind = ValueKind.of(type);
    BigDecimal least = kind == ValueKind.LONG ? LEAST_LONG : WIDE_LIMIT.negate();
    BigDecimal greatest = kind == ValueKind.LONG ? GREATEST_LONG : WIDE_LIMIT;
    // Rounding takes time by the exponent, so both extremes are brought near first.
    BigDecimal near =
        number.abs().compareTo(HALF) < 0
            ? HALF.multiply(BigDecimal.valueOf(number.signum()))
            : number.max(least).min(greatest);
    return new Place(
        kind,
        number.compareTo(greatest) > 0 ? null : rounded(type, near, RoundingMode.CEILING),
        number.compareTo(least) < 0 ? null : rounded(type, near, RoundingMode.FLOOR));
  }

  private static Value rounded(Type type, BigDecimal number, RoundingMode mode) {
    return IcebergValues.ofUnscaled(type, number.setScale(0, mode).toBigInteger());
  }

  /** The one value that is equal to it, if there is one. */
  @Nullable Value exact() {
    return Objects.equals(ceiling, floor) ? floor : null;
  }

  ValueSet atLeast() {
    return ceiling == null ? ValueSet.of(kind, List.of()) : ValueSet.atLeast(ceiling);
  }

  ValueSet atMost() {
    return floor == null ? ValueSet.of(kind, List.of()) : ValueSet.atMost(floor);
  }

  /** All values that are equal to it: none, one, or the two zeros. */
  Stream<Value> equal() {
    return ceiling == null || floor == null || ceiling.compareTo(floor) > 0
        ? Stream.of()
        : Stream.of(ceiling, floor);
  }
}
