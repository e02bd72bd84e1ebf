package dev.winnow.reader.top;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.query.SortKey;
import java.util.Comparator;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The order of one sort key's values and null. The earlier of two values is the better one. */
public final class KeyOrder implements Comparator<@Nullable Value> {
  private final SortKey key;
  private final ValueKind kind;
  private final boolean isFloat;

  public KeyOrder(SortKey key) {
    this.key = key;
    Type type = key.column().type();
    kind = ValueKind.of(type);
    isFloat = SortableDouble.holds(type);
  }

  @Override
  public int compare(@Nullable Value left, @Nullable Value right) {
    if (left == null || right == null) {
      int nullsLast = Boolean.compare(left == null, right == null);
      return key.nullsFirst() ? -nullsLast : nullsLast;
    }
    if (isZero(left) && isZero(right)) {
      return 0;
    }
    return key.descending() ? right.compareTo(left) : left.compareTo(right);
  }

  private boolean isZero(Value value) {
    return isFloat
        && (value.asLong() == SortableDouble.ZERO
            || value.asLong() == SortableDouble.NEGATIVE_ZERO);
  }

  /** Every value that is better than this one, and perhaps those that tie with it. */
  public ValueSet betterThan(@Nullable Value value, boolean withTies) {
    if (value == null) {
      ValueSet ties = ValueSet.onlyNull(kind).withNull(withTies);
      return key.nullsFirst() ? ties : ties.union(ValueSet.notNull(kind));
    }
    ValueSet better = key.descending() ? ValueSet.above(value) : ValueSet.below(value);
    ValueSet ties =
        isZero(value)
            ? ValueSet.between(
                Value.of(SortableDouble.NEGATIVE_ZERO), Value.of(SortableDouble.ZERO))
            : ValueSet.of(value);
    return (withTies ? better.union(ties) : better).withNull(key.nullsFirst());
  }

  /** Puts first the files or granules that may hold the best value. */
  public Comparator<Bounds> mostPromising() {
    return Comparator.comparing(
            (Bounds bounds) -> !bounds.mayHoldValue() || bestLimit(bounds) != null)
        .thenComparing(this::best, this);
  }

  private @Nullable Value best(Bounds bounds) {
    return !bounds.mayHoldValue() || (bounds.mayHoldNull() && key.nullsFirst())
        ? null
        : bestLimit(bounds);
  }

  private @Nullable Value bestLimit(Bounds bounds) {
    return key.descending() ? bounds.high() : bounds.low();
  }

  /** Whether {@link #worst} can tell. */
  public boolean knowsWorst(Bounds bounds) {
    return mayEndInNull(bounds) || worst(bounds) != null;
  }

  /** A value, or null, that no row within the bounds comes after. */
  public @Nullable Value worst(Bounds bounds) {
    if (mayEndInNull(bounds)) {
      return null;
    }
    return key.descending() ? bounds.low() : bounds.high();
  }

  private boolean mayEndInNull(Bounds bounds) {
    return !bounds.mayHoldValue() || (bounds.mayHoldNull() && !key.nullsFirst());
  }
}
