package dev.winnow.format.filter;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A set of values of one kind, and perhaps null. It is held as ascending cuts: the set starts at
 * the first cut, stops before the second, starts again at the third, and so on.
 */
public final class ValueSet implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ValueKind kind;
  private final Value[] cuts;
  private final boolean hasNull;
  private transient volatile @Nullable Membership membership;

  /** The values from {@code start} up to but without {@code end}; a null end has no limit. */
  public record Range(Value start, @Nullable Value end) {}

  private ValueSet(ValueKind kind, List<Value> cuts, boolean hasNull) {
    this.kind = kind;
    this.cuts = cuts.toArray(Value[]::new);
    this.hasNull = hasNull;
  }

  /** Only null. For a nested type, whose values cannot be listed, use either kind throughout. */
  public static ValueSet onlyNull(ValueKind kind) {
    return new ValueSet(kind, List.of(), true);
  }

  public static ValueSet notNull(ValueKind kind) {
    return atLeast(kind.least());
  }

  public static ValueSet of(Value value) {
    return between(value, value);
  }

  public static ValueSet of(ValueKind kind, Collection<Value> values) {
    Value[] sorted = values.toArray(Value[]::new);
    Arrays.sort(sorted);
    List<Value> cuts = new ArrayList<>();
    Value previous = null;
    for (Value value : sorted) {
      if (!value.equals(previous)) {
        toggle(cuts, value);
        toggle(cuts, value.successor());
      }
      previous = value;
    }
    return new ValueSet(kind, cuts, false);
  }

  /** From one value to another, both included. */
  public static ValueSet between(Value low, Value high) {
    return atLeast(low).intersect(atMost(high));
  }

  public static ValueSet atLeast(Value low) {
    return new ValueSet(low.kind(), List.of(low), false);
  }

  public static ValueSet above(Value low) {
    Value start = low.successor();
    return start == null ? of(low.kind(), List.of()) : atLeast(start);
  }

  public static ValueSet atMost(Value high) {
    return above(high).otherValues();
  }

  public static ValueSet below(Value high) {
    return atLeast(high).otherValues();
  }

  /** The values that start with these bytes. */
  public static ValueSet startingWith(byte[] prefix) {
    int length = prefix.length;
    while (length > 0 && prefix[length - 1] == (byte) 0xff) {
      length--;
    }
    if (length == 0) {
      return atLeast(Value.of(prefix));
    }
    byte[] end = Arrays.copyOf(prefix, length);
    end[length - 1]++;
    return new ValueSet(ValueKind.BYTES, List.of(Value.of(prefix), Value.of(end)), false);
  }

  /** Adds a cut at or after the last one; two equal cuts cancel. */
  private static void toggle(List<Value> cuts, @Nullable Value cut) {
    if (!cuts.isEmpty() && cuts.get(cuts.size() - 1).equals(cut)) {
      cuts.remove(cuts.size() - 1);
    } else if (cut != null) {
      cuts.add(cut);
    }
  }

  public ValueKind kind() {
    return kind;
  }

  public boolean hasNull() {
    return hasNull;
  }

  public ValueSet withNull(boolean included) {
    return included == hasNull ? this : new ValueSet(kind, Arrays.asList(cuts), included);
  }

  public boolean hasNoValue() {
    return cuts.length == 0;
  }

  public boolean hasEveryValue() {
    return cuts.length == 1 && cuts[0].equals(kind.least());
  }

  /** The values that are not in this set, without null: what SQL's NOT gives. */
  public ValueSet otherValues() {
    List<Value> others = new ArrayList<>(List.of(kind.least()));
    for (Value cut : cuts) {
      toggle(others, cut);
    }
    return new ValueSet(kind, others, false);
  }

  public ValueSet union(ValueSet other) {
    return merge(other, 1, hasNull || other.hasNull);
  }

  public ValueSet intersect(ValueSet other) {
    return merge(other, 2, hasNull && other.hasNull);
  }

  /** The values that at least {@code needed} of the two sets hold. */
  private ValueSet merge(ValueSet other, int needed, boolean withNull) {
    List<Value> merged = new ArrayList<>();
    int mine = 0;
    int theirs = 0;
    while (mine < cuts.length || theirs < other.cuts.length) {
      boolean takeMine =
          theirs == other.cuts.length
              || (mine < cuts.length && cuts[mine].compareTo(other.cuts[theirs]) <= 0);
      Value cut = takeMine ? cuts[mine++] : other.cuts[theirs++];
      if (((mine & 1) + (theirs & 1) >= needed) != (merged.size() % 2 == 1)) {
        toggle(merged, cut);
      }
    }
    return new ValueSet(kind, merged, withNull);
  }

  public boolean contains(@Nullable Value value) {
    return value == null ? hasNull : cutsUpTo(value) % 2 == 1;
  }

  /** Whether any value from low to high, both included, is in the set. Null is no limit. */
  public boolean overlaps(@Nullable Value low, @Nullable Value high) {
    int passed = cutsUpTo(low == null ? kind.least() : low);
    return passed % 2 == 1 || hasCutWithin(passed, high);
  }

  /** Whether all values from low to high, both included, are in the set. Null is no limit. */
  public boolean covers(@Nullable Value low, @Nullable Value high) {
    int passed = cutsUpTo(low == null ? kind.least() : low);
    return passed % 2 == 1 && !hasCutWithin(passed, high);
  }

  private boolean hasCutWithin(int cut, @Nullable Value high) {
    return cut < cuts.length && (high == null || cuts[cut].compareTo(high) <= 0);
  }

  private int cutsUpTo(Value value) {
    int found = Arrays.binarySearch(cuts, value);
    return found >= 0 ? found + 1 : -found - 1;
  }

  public int rangeCount() {
    return (cuts.length + 1) / 2;
  }

  /** One of the set's ranges, which ascend and do not touch. */
  public Range range(int index) {
    return new Range(cuts[2 * index], 2 * index + 1 < cuts.length ? cuts[2 * index + 1] : null);
  }

  /** The values other than null in ascending order, or null if there are more than the limit. */
  public @Nullable List<Value> points(int limit) {
    if (rangeCount() > limit) {
      return null;
    }
    List<Value> points = new ArrayList<>();
    for (int i = 0; i < rangeCount(); i++) {
      Range range = range(i);
      if (!isShort(range, limit - points.size())) {
        return null;
      }
      for (Value at = range.start(); at != null && !at.equals(range.end()); at = at.successor()) {
        points.add(at);
      }
    }
    return points;
  }

  private boolean isShort(Range range, int limit) {
    Value end = range.end();
    if (kind == ValueKind.LONG) {
      long last = end == null ? Long.MAX_VALUE : end.asLong() - 1;
      return Long.compareUnsigned(last - range.start().asLong(), limit) < 0;
    }
    // Only zero bytes added to a value leave nothing else in between.
    byte[] start = range.start().asBytes();
    return end != null
        && end.asBytes().length - start.length <= limit
        && Arrays.equals(Arrays.copyOf(start, end.asBytes().length), end.asBytes());
  }

  /** Which rows of a vector hold a member. Of a nested vector only nullness can be asked. */
  public boolean[] test(Vector values) {
    boolean[] members;
    if (hasNoValue() || hasEveryValue()) {
      members = new boolean[values.size()];
      Arrays.fill(members, hasEveryValue());
    } else {
      Membership compiled = membership;
      if (compiled == null) {
        compiled = Membership.of(kind, cuts);
        membership = compiled;
      }
      members = compiled.test(values.flatten());
    }
    boolean[] nulls = values.nulls();
    for (int row = 0; nulls != null && row < members.length; row++) {
      members[row] = nulls[row] ? hasNull : members[row];
    }
    return members;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ValueSet set && hasNull == set.hasNull && Arrays.equals(cuts, set.cuts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(hasNull, Arrays.hashCode(cuts));
  }

  @Override
  public String toString() {
    return Arrays.toString(cuts) + (hasNull ? " or null" : "");
  }
}
