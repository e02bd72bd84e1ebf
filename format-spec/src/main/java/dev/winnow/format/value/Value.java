package dev.winnow.format.value;

import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** One atomic value that is not null. Only values of one {@link ValueKind} compare. */
public sealed interface Value extends Comparable<Value>, Serializable {
  static Value of(long value) {
    return new OfLong(value);
  }

  /** Takes the array over: the caller must not change it. */
  static Value of(byte[] value) {
    return new OfBytes(value);
  }

  static Value of(String text) {
    return of(text.getBytes(StandardCharsets.UTF_8));
  }

  static Value of(boolean value) {
    return of(value ? 1 : 0);
  }

  default long asLong() {
    return ((OfLong) this).value();
  }

  default byte[] asBytes() {
    return ((OfBytes) this).value;
  }

  default ValueKind kind() {
    return this instanceof OfLong ? ValueKind.LONG : ValueKind.BYTES;
  }

  /** The least value above this one, or null if there is none. */
  @Nullable Value successor();

  /** A value of kind {@code LONG}. */
  record OfLong(long value) implements Value {
    @Override
    public int compareTo(Value other) {
      return Long.compare(value, other.asLong());
    }

    @Override
    public @Nullable Value successor() {
      return value == Long.MAX_VALUE ? null : new OfLong(value + 1);
    }

    @Override
    public String toString() {
      return Long.toString(value);
    }
  }

  /** A value of kind {@code BYTES}. */
  final class OfBytes implements Value {
    private static final long serialVersionUID = 1L;

    private final byte[] value;

    private OfBytes(byte[] value) {
      this.value = value;
    }

    @Override
    public int compareTo(Value other) {
      return Arrays.compareUnsigned(value, other.asBytes());
    }

    @Override
    public Value successor() {
      return new OfBytes(Arrays.copyOf(value, value.length + 1));
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof OfBytes bytes && Arrays.equals(value, bytes.value);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(value);
    }

    @Override
    public String toString() {
      return HexFormat.of().formatHex(value);
    }
  }
}
