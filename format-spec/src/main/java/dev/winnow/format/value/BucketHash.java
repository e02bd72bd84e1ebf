package dev.winnow.format.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Spark's {@code hash(...)}: start from {@link #SEED} and mix in each key column that is not null.
 * It is Murmur3 (x86, 32 bits) but for the last bytes of a string, so no library has it.
 */
public final class BucketHash {
  public static final int SEED = 42;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private BucketHash() {}

  public static int bucket(int hash, int bucketCount) {
    return Math.floorMod(hash, bucketCount);
  }

  public static int mix(int hash, Type type, @Nullable Value value) {
    if (value == null) {
      return hash;
    }
    return value.kind() == ValueKind.LONG
        ? mix(hash, type, value.asLong())
        : mix(hash, type, value.asBytes(), 0, value.asBytes().length);
  }

  public static int mix(int hash, Type type, long value) {
    int low = round(hash, (int) value);
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, DATE -> finish(low, Integer.BYTES);
      default -> finish(round(low, (int) (value >>> 32)), Long.BYTES);
    };
  }

  public static int mix(int hash, Type type, byte[] data, int start, int length) {
    if (type.typeId() == Type.TypeID.DECIMAL) {
      byte[] shortest = WideDecimal.decode(data, start).toByteArray();
      return mixBytes(hash, shortest, 0, shortest.length);
    }
    return mixBytes(hash, data, start, length);
  }

  private static int mixBytes(int seed, byte[] data, int start, int length) {
    int hash = seed;
    int end = start + length;
    int at = start;
    for (; at + Integer.BYTES <= end; at += Integer.BYTES) {
      hash = round(hash, (int) INT.get(data, at));
    }
    for (; at < end; at++) {
      hash = round(hash, data[at]);
    }
    return finish(hash, length);
  }

  private static int round(int hash, int word) {
    int scrambled = Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
    return Integer.rotateLeft(hash ^ scrambled, 13) * 5 + 0xe6546b64;
  }

  private static int finish(int state, int length) {
    int hash = state ^ length;
    hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
    hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
    return hash ^ (hash >>> 16);
  }
}
