package dev.winnow.writer.advice;

import dev.winnow.writer.sample.SampledTerm;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The least and greatest value of a term in each cell. They are slots: the sample's values have the
 * odd ones, and the even ones stand for all that the table may hold between those.
 */
final class CellBounds {
  private static final int NARROW = 16;

  private final int[] low;
  private final int[] high;
  private final boolean[] hasNull;
  private final int[] runs;
  private final boolean isSorted;

  CellBounds(Arrangement arrangement, SampledTerm term) {
    int cells = arrangement.cells();
    int[] codes = term.codes();
    int nullCode = term.distinct().size();
    low = new int[cells];
    high = new int[cells];
    hasNull = new boolean[cells];
    int[] rises = new int[cells];
    int[] falls = new int[cells];
    Arrays.fill(low, Integer.MAX_VALUE);
    Arrays.fill(high, -1);
    for (int cell = 0; cell < cells; cell++) {
      int previous = -1;
      for (int i = 0; i < arrangement.size(cell); i++) {
        int code = codes[arrangement.row(cell, i)];
        if (code == nullCode) {
          hasNull[cell] = true;
          continue;
        }
        low[cell] = Math.min(low[cell], 2 * code + 1);
        high[cell] = Math.max(high[cell], 2 * code + 1);
        rises[cell] += previous >= 0 && code > previous ? 1 : 0;
        falls[cell] += code < previous ? 1 : 0;
        previous = code;
      }
    }
    // Values in no order rise as often as they fall, however few of them there are.
    int up = Arrays.stream(rises).sum();
    int down = Arrays.stream(falls).sum();
    isSorted = Math.max(up, down) > 3 * Math.min(up, down) + 2;
    runs = up >= down ? falls : rises;
    for (int cell = 0; cell < cells; cell++) {
      int next = cell + 1;
      if (isSorted && next < cells && arrangement.fileOf(cell) == arrangement.fileOf(next)) {
        closeGap(up >= down ? cell : next, up >= down ? next : cell);
      }
    }
  }

  /** What was not sampled between two sorted neighbours lies in one of them. */
  private void closeGap(int lower, int upper) {
    if (high[lower] >= 0 && high[upper] >= 0 && low[upper] > high[lower]) {
      high[lower] = low[upper] - 1;
    }
  }

  /** Above {@link #high} if the cell has only nulls. */
  int low(int cell) {
    return low[cell];
  }

  int high(int cell) {
    return high[cell];
  }

  boolean hasNull(int cell) {
    return hasNull[cell];
  }

  /** Whether the values mostly go one way, so that a granule spans far less than its cell. */
  boolean isSorted() {
    return isSorted;
  }

  /** Whether a cell spans little of all values, as with times that come roughly in order. */
  boolean isNarrow() {
    double spans =
        IntStream.range(0, low.length)
            .filter(cell -> high[cell] >= 0)
            .map(cell -> high[cell] - low[cell] + 1)
            .average()
            .orElse(0);
    return spans * NARROW < Arrays.stream(high).max().orElse(0);
  }

  /** How often sorted values start again in a cell. */
  int runs(int cell) {
    return runs[cell] + 1;
  }
}
