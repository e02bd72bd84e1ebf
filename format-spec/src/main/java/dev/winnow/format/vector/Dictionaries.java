package dev.winnow.format.vector;

import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Encodes atomic vectors as codes into a dictionary that is sorted, distinct and has no null. */
public final class Dictionaries {
  /** Below this many rows a sample would cost about as much as the encoding. */
  private static final int MIN_SAMPLED_ROWS = 1 << 14;

  private Dictionaries() {}

  /** The values as codes, or null if there is no row that is not null. */
  public static @Nullable DictionaryVector encode(Vector values) {
    return encode(values, Integer.MAX_VALUE);
  }

  /** As {@link #encode(Vector)}, but also null once more than this many values are distinct. */
  public static @Nullable DictionaryVector encode(Vector values, int maxDistinct) {
    Vector flat = values.flatten();
    DenseCodes dense = flat instanceof LongVector longs ? DenseCodes.of(longs) : null;
    return dense != null ? dense.encode(maxDistinct) : encodeByHash(flat, maxDistinct);
  }

  private static @Nullable DictionaryVector encodeByHash(Vector flat, int maxDistinct) {
    DistinctValues distinct = DistinctValues.of(flat);
    int[] codes = new int[flat.size()];
    for (int row = 0; row < codes.length; row++) {
      if (!flat.isNull(row)) {
        codes[row] = distinct.codeOf(flat, row);
        if (codes[row] >= maxDistinct) {
          return null;
        }
      }
    }
    if (distinct.count() == 0) {
      return null;
    }
    Vector unsorted = distinct.values();
    int[] order = RowSorter.order(List.of(new SortVector(unsorted, false)), unsorted.size());
    int[] ranks = new int[order.length];
    for (int rank = 0; rank < order.length; rank++) {
      ranks[order[rank]] = rank;
    }
    for (int row = 0; row < codes.length; row++) {
      codes[row] = ranks[codes[row]];
    }
    return new DictionaryVector(
        codes.length, flat.nulls(), codes, unsorted.take(order, order.length));
  }

  /**
   * Whether a small sample suggests that next to no value repeats, which spares an attempt to
   * encode. The sample is sized so that about ten values repeat in it if each occurs twice.
   */
  public static boolean looksUnique(Vector values) {
    Vector flat = values.flatten();
    if (flat.size() < MIN_SAMPLED_ROWS) {
      return false;
    }
    double meanGap = Math.sqrt(flat.size() / 20.0);
    DistinctValues distinct = DistinctValues.of(flat);
    SplittableRandom random = new SplittableRandom(flat.size());
    int sampled = 0;
    int repeats = 0;
    // Exponential gaps make every pair of rows equally likely, so neighbours that repeat show too.
    for (long row = 0; row < flat.size(); row += 1 + (long) (random.nextExponential() * meanGap)) {
      if (!flat.isNull((int) row)) {
        distinct.codeOf(flat, (int) row);
        repeats = ++sampled - distinct.count();
      }
    }
    return repeats < 3 && sampled > flat.size() / meanGap / 2;
  }
}
