package dev.winnow.reader.manifest;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is certain of a column's values in one file. The limits need not be values that occur, and
 * are absent where unknown.
 */
public record Bounds(
    @Nullable Value low, @Nullable Value high, boolean mayHoldNull, boolean mayHoldValue)
    implements Serializable {
  static final Bounds UNKNOWN = new Bounds(null, null, true, true);

  static Bounds only(@Nullable Value value) {
    return new Bounds(value, value, value == null, value != null);
  }

  /** What is certain of the values of two files together. */
  Bounds union(Bounds other) {
    boolean nulls = mayHoldNull || other.mayHoldNull;
    if (!mayHoldValue || !other.mayHoldValue) {
      Bounds valued = mayHoldValue ? this : other;
      return new Bounds(valued.low, valued.high, nulls, valued.mayHoldValue);
    }
    return new Bounds(
        low == null || other.low == null ? null : low.compareTo(other.low) < 0 ? low : other.low,
        high == null || other.high == null
            ? null
            : high.compareTo(other.high) > 0 ? high : other.high,
        nulls,
        true);
  }

  /** Whether some row may hold a member of the set. */
  public boolean overlap(ValueSet values) {
    return (mayHoldNull && values.hasNull()) || (mayHoldValue && values.overlaps(low, high));
  }

  /** Whether every row holds a member of the set. */
  public boolean lieWithin(ValueSet values) {
    return (!mayHoldNull || values.hasNull()) && (!mayHoldValue || values.covers(low, high));
  }
}
