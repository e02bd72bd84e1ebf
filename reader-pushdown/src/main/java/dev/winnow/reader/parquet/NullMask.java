package dev.winnow.reader.parquet;

import java.util.Arrays;

/**
 * The definition levels of a page whose entries are only values and nulls, as one bit each.
 * Counting bits leads from an entry to its value, so a few rows cost little however long the page
 * is.
 */
final class NullMask {
  private long[] defined = new long[0];
  private int[] valuesBeforeWord = new int[0];

  /** The decoder is at levels of width one. */
  void load(HybridDecoder levels, int count) {
    int words = count / Long.SIZE + 1;
    if (words > defined.length) {
      levels.requireAtLeast(count);
      defined = new long[words];
      valuesBeforeWord = new int[words];
    }
    Arrays.fill(defined, 0, words, 0);
    levels.decodeBits(count, defined);
    for (int word = 1; word < words; word++) {
      valuesBeforeWord[word] = valuesBeforeWord[word - 1] + Long.bitCount(defined[word - 1]);
    }
  }

  /** 1 for a value and 0 for a null. */
  int bit(int entry) {
    return (int) (defined[entry >>> 6] >>> entry) & 1;
  }

  int valuesBefore(int entry) {
    return valuesBeforeWord[entry >>> 6] + Long.bitCount(defined[entry >>> 6] & ~(-1L << entry));
  }

  /** Flags the nulls among a range of entries, visiting only the rarer of nulls and values. */
  void markNulls(int first, int end, boolean[] isNull) {
    boolean isMostlyNull = 2 * (valuesBefore(end) - valuesBefore(first)) < end - first;
    Arrays.fill(isNull, 0, end - first, isMostlyNull);
    long flip = isMostlyNull ? 0 : -1;
    for (int word = first >>> 6; word <= end >>> 6; word++) {
      long rare = defined[word] ^ flip;
      rare &= word == first >>> 6 ? -1L << first : -1;
      rare &= word == end >>> 6 ? ~(-1L << end) : -1;
      for (; rare != 0; rare &= rare - 1) {
        isNull[word * Long.SIZE + Long.numberOfTrailingZeros(rare) - first] = !isMostlyNull;
      }
    }
  }
}
