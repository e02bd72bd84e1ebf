package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.value.ValueKind;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.spark.vector.SparkValues;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The whole or unscaled values of a batch, with a bound on their magnitude. An operation checks the
 * bounds once and throws {@link ArithmeticException} if they might overflow, so its loop has no
 * branch.
 */
final class Numbers {
  private static final long UNMEASURED = -1;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final int size;
  private final long[] values;
  private final boolean @Nullable [] nulls;
  private final long bound;

  private Numbers(int size, long[] values, boolean @Nullable [] nulls, long bound) {
    this.size = size;
    this.values = values;
    this.nulls = nulls;
    this.bound = bound;
  }

  static Numbers of(Vector vector) {
    Vector flat = vector.flatten();
    if (flat instanceof LongVector longs) {
      return new Numbers(flat.size(), longs.values(), flat.nulls(), UNMEASURED);
    }
    BytesVector wide = (BytesVector) flat;
    long[] values = new long[wide.size()];
    for (int row = 0; row < values.length; row++) {
      if (!wide.isNull(row)) {
        require(SparkValues.fitsLong(wide.data(), wide.starts()[row]));
        values[row] = SparkValues.lowBits(wide.data(), wide.starts()[row]);
      }
    }
    return new Numbers(values.length, values, wide.nulls(), UNMEASURED);
  }

  static Numbers constant(long value, int size) {
    long[] values = new long[size];
    Arrays.fill(values, value);
    return new Numbers(size, values, null, Math.absExact(value));
  }

  static Numbers characterCounts(BytesVector text) {
    long[] counts = new long[text.size()];
    for (int row = 0; row < counts.length; row++) {
      counts[row] = characterCount(text.data(), text.starts()[row], text.lengths()[row]);
    }
    return new Numbers(counts.length, counts, text.nulls(), UNMEASURED);
  }

  /** The lengths of arrays or maps. Outside ANSI mode, that of a null is -1. */
  static Numbers sizes(ListVector lists, boolean isNullNegative) {
    int[] offsets = lists.offsets();
    long[] sizes = new long[lists.size()];
    for (int row = 0; row < sizes.length; row++) {
      sizes[row] = lists.isNull(row) ? -1 : offsets[row + 1] - offsets[row];
    }
    return new Numbers(sizes.length, sizes, isNullNegative ? null : lists.nulls(), UNMEASURED);
  }

  private static int characterCount(byte[] data, int start, int length) {
    long bits = 0;
    if (length >= Long.BYTES) {
      int last = start + length - Long.BYTES;
      for (int at = start; at < last; at += Long.BYTES) {
        bits |= (long) WORDS.get(data, at);
      }
      bits |= (long) WORDS.get(data, last);
    }
    boolean isAscii = length >= Long.BYTES && (bits & 0x8080808080808080L) == 0;
    return isAscii ? length : UTF8String.fromBytes(data, start, length).numChars();
  }

  static long powerOfTen(int digits) {
    return BigInteger.TEN.pow(digits).longValueExact();
  }

  Numbers plus(Numbers other, boolean isSubtracted) {
    long sumBound = Math.addExact(bound(), other.bound());
    long sign = isSubtracted ? -1 : 0;
    long[] sums = new long[size];
    for (int row = 0; row < sums.length; row++) {
      sums[row] = values[row] + ((other.values[row] ^ sign) - sign);
    }
    return new Numbers(size, sums, nullsWith(other), sumBound);
  }

  Numbers times(Numbers other) {
    long productBound = Math.multiplyExact(bound(), other.bound());
    long[] products = new long[size];
    for (int row = 0; row < products.length; row++) {
      products[row] = values[row] * other.values[row];
    }
    return new Numbers(size, products, nullsWith(other), productBound);
  }

  Numbers remainder(Numbers divisors) {
    long[] remainders = new long[size];
    for (int row = 0; row < remainders.length; row++) {
      remainders[row] = values[row] % divisors.values[row];
    }
    return new Numbers(size, remainders, nullsWith(divisors), UNMEASURED);
  }

  /** With this many more decimal places or, if negative, fewer, rounding halves away from zero. */
  Numbers shifted(int digits) {
    if (digits >= 0) {
      return digits == 0 ? this : times(constant(powerOfTen(digits), size));
    }
    long divisor = powerOfTen(-digits);
    long half = divisor / 2;
    long roundedBound = Math.addExact(bound(), half) / divisor;
    long[] rounded = new long[size];
    for (int row = 0; row < rounded.length; row++) {
      rounded[row] = (values[row] + (values[row] < 0 ? -half : half)) / divisor;
    }
    return new Numbers(size, rounded, nulls, roundedBound);
  }

  /** A function that cannot fail, computed once for each number in the range of the values. */
  Numbers lookedUp(LongUnaryOperator function) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = 0; row < size; row++) {
      if (nulls == null || !nulls[row]) {
        least = Math.min(least, values[row]);
        greatest = Math.max(greatest, values[row]);
      }
    }
    require(Math.subtractExact(greatest, least) < size);
    long[] table = LongStream.rangeClosed(least, greatest).map(function).toArray();
    long[] results = new long[size];
    for (int row = 0; row < size; row++) {
      results[row] = nulls != null && nulls[row] ? 0 : table[(int) (values[row] - least)];
    }
    return new Numbers(size, results, nulls, UNMEASURED);
  }

  Numbers within(long limit) {
    require(bound() <= limit);
    return this;
  }

  Numbers compared(Numbers other, boolean ifLess, boolean ifEqual, boolean ifGreater) {
    long less = ifLess ? 1 : 0;
    long equal = ifEqual ? 1 : 0;
    long greater = ifGreater ? 1 : 0;
    long[] results = new long[size];
    for (int row = 0; row < results.length; row++) {
      long unlessLess = values[row] == other.values[row] ? equal : greater;
      results[row] = values[row] < other.values[row] ? less : unlessLess;
    }
    return new Numbers(size, results, nullsWith(other), 1);
  }

  Vector toVector(ValueKind kind) {
    if (kind == ValueKind.LONG) {
      return new LongVector(size, nulls, values);
    }
    ByteBuffer data = ByteBuffer.allocate(size * WideDecimal.BYTES);
    int[] starts = new int[size];
    int[] lengths = new int[size];
    for (int row = 0; row < size; row++) {
      starts[row] = row * WideDecimal.BYTES;
      data.putLong(starts[row], (values[row] >> 63) ^ Long.MIN_VALUE);
      data.putLong(starts[row] + Long.BYTES, values[row]);
    }
    Arrays.fill(lengths, WideDecimal.BYTES);
    return new BytesVector(size, nulls, data.array(), starts, lengths);
  }

  private long bound() {
    if (bound != UNMEASURED) {
      return bound;
    }
    long bits = 0;
    for (int row = 0; row < size; row++) {
      bits |= Math.abs(values[row]);
    }
    require(bits >= 0);
    return bits;
  }

  private boolean @Nullable [] nullsWith(Numbers other) {
    if (nulls == null || other.nulls == null) {
      return nulls == null ? other.nulls : nulls;
    }
    boolean[] either = new boolean[size];
    for (int row = 0; row < either.length; row++) {
      either[row] = nulls[row] | other.nulls[row];
    }
    return either;
  }

  static void require(boolean fits) {
    if (!fits) {
      throw new ArithmeticException();
    }
  }
}
