package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Arrays;

/**
 * Parquet's hybrid of run lengths and bit packing, for levels and codes. A page gets only one of
 * the two: a single packed run lets a reader find any value by its position.
 */
final class HybridEncoder {
  private HybridEncoder() {}

  static int width(int maxValue) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(maxValue);
  }

  static void encode(int[] values, int count, int width, PageBuffer out) {
    long packedBytes = ((long) count * width + 7) / 8;
    // Runs are slower to read, so they must save half.
    long worthwhileRuns = Math.max(1, packedBytes / 2 / (1 + valueBytes(width)));
    if (hasAtMostRuns(values, count, worthwhileRuns)) {
      encodeRuns(values, count, width, out);
    } else {
      out.addVarint((count + 7) / 8 << 1 | 1);
      pack(values, count, width, out);
    }
  }

  static void encodeRun(int value, int length, int width, PageBuffer out) {
    out.addVarint(length << 1);
    out.add(value, valueBytes(width));
  }

  /** Packs from the low bit upwards, padded with zeros to a multiple of eight values. */
  static void pack(int[] values, int count, int width, PageBuffer out) {
    int at = out.extend((count + 7L) / 8 * width);
    byte[] bytes = out.bytes();
    long pending = 0;
    int bits = 0;
    for (int i = 0; i < count; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      if (bits >= Integer.SIZE) {
        LittleEndian.putInt(bytes, at, (int) pending);
        at += Integer.BYTES;
        pending >>>= Integer.SIZE;
        bits -= Integer.SIZE;
      }
    }
    Arrays.fill(bytes, at, out.size(), (byte) 0);
    LittleEndian.putInt(bytes, at, (int) pending);
  }

  private static boolean hasAtMostRuns(int[] values, int count, long limit) {
    int runs = 1;
    for (int i = 1; i < count && runs <= limit; i++) {
      int difference = values[i] ^ values[i - 1];
      runs += (difference | -difference) >>> 31;
    }
    return runs <= limit;
  }

  private static void encodeRuns(int[] values, int count, int width, PageBuffer out) {
    int start = 0;
    for (int i = 1; i <= count; i++) {
      if (i == count || values[i] != values[start]) {
        encodeRun(values[start], i - start, width, out);
        start = i;
      }
    }
  }

  private static int valueBytes(int width) {
    return (width + 7) / 8;
  }
}
