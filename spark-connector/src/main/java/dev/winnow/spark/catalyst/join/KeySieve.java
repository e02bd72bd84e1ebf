package dev.winnow.spark.catalyst.join;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * A bloom filter of join keys, with the bits of each key in one word so that a test is one load.
 */
final class KeySieve {
  private static final int KEYS_A_WORD = 4;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final long[] words;

  KeySieve(long[] keys, int count) {
    words = new long[Integer.highestOneBit(count / KEYS_A_WORD + 1) * 2];
    for (int i = 0; i < count; i++) {
      long hash = mix(keys[i]);
      words[word(hash)] |= bits(hash);
    }
  }

  static long key(Value value) {
    return value.kind() == ValueKind.LONG
        ? value.asLong()
        : key(value.asBytes(), 0, value.asBytes().length);
  }

  private static long key(byte[] data, int start, int length) {
    return Murmur3_x86_32.hashUnsafeBytes(
        data, Platform.BYTE_ARRAY_OFFSET + (long) start, length, 0);
  }

  /** Lists the rows that may hold one of the keys, and returns their number. */
  int select(Vector column, int[] rows) {
    Vector flat = column.flatten();
    long[] keys;
    if (flat instanceof BytesVector bytes) {
      keys = new long[flat.size()];
      Arrays.setAll(keys, row -> key(bytes.data(), bytes.starts()[row], bytes.lengths()[row]));
    } else {
      keys = ((LongVector) flat).values();
    }
    int count = 0;
    for (int row = 0; row < flat.size(); row++) {
      long hash = mix(keys[row]);
      rows[count] = row;
      count += (bits(hash) & ~words[word(hash)]) == 0 ? 1 : 0;
    }
    return count;
  }

  private static long mix(long key) {
    long product = key * GOLDEN_RATIO;
    return (product ^ (product >>> 32)) * GOLDEN_RATIO;
  }

  private int word(long hash) {
    return (int) (hash >>> 20) & (words.length - 1);
  }

  /** A shift takes its count modulo 64. */
  private static long bits(long hash) {
    return 1L << (hash >>> 58) | 1L << (hash >>> 52) | 1L << (hash >>> 46);
  }
}
