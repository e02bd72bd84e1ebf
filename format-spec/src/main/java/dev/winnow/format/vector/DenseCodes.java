package dev.winnow.format.vector;

import org.jspecify.annotations.Nullable;

/** Dictionary codes for longs in a narrow range, from a table by value: no hashing and no sort. */
final class DenseCodes {
  private static final int MAX_RANGE = 1 << 20;

  private final LongVector source;
  private final long min;
  private final int range;

  private DenseCodes(LongVector source, long min, int range) {
    this.source = source;
    this.min = min;
    this.range = range;
  }

  /** Null unless there are values, and their range is small beside their number. */
  static @Nullable DenseCodes of(LongVector source) {
    long[] values = source.values();
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int row = 0; row < source.size(); row++) {
      if (!source.isNull(row)) {
        min = Math.min(min, values[row]);
        max = Math.max(max, values[row]);
      }
    }
    boolean isNarrow =
        min <= max && Long.compareUnsigned(max - min, Math.min(MAX_RANGE, 4L * source.size())) < 0;
    return isNarrow ? new DenseCodes(source, min, (int) (max - min) + 1) : null;
  }

  @Nullable DictionaryVector encode(int maxDistinct) {
    long[] values = source.values();
    int[] codes = new int[source.size()];
    int[] ranks = new int[range];
    for (int row = 0; row < codes.length; row++) {
      // A null row takes the least value's code.
      codes[row] = source.isNull(row) ? 0 : (int) (values[row] - min);
      ranks[codes[row]] = 1;
    }
    int distinct = 0;
    for (int isPresent : ranks) {
      distinct += isPresent;
    }
    if (distinct > maxDistinct) {
      return null;
    }
    long[] dictionary = new long[distinct];
    for (int offset = 0, code = 0; offset < range; offset++) {
      if (ranks[offset] != 0) {
        dictionary[code] = min + offset;
        ranks[offset] = code++;
      }
    }
    for (int row = 0; row < codes.length; row++) {
      codes[row] = ranks[codes[row]];
    }
    return new DictionaryVector(
        codes.length, source.nulls(), codes, new LongVector(distinct, null, dictionary));
  }
}
