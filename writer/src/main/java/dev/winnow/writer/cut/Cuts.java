package dev.winnow.writer.cut;

import dev.winnow.format.vector.SortVector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Finds where to cut sorted rows into even pieces of about a given size. It cuts between values of
 * the first key, and looks at the next key only within a value that is too large for one piece. So
 * pieces have disjoint ranges of the leading keys wherever that is possible.
 */
public final class Cuts {
  /**
   * A border before a position in the sorted rows, which the first {@code depth} keys of one row
   * describe: it lies just above the row before it, or else just below the row at it.
   */
  record Cut(int position, int depth, boolean isAbove) {}

  private final List<SortVector> keys;
  private final int[] order;
  private final long[] sizeBefore;
  private final long limit;
  private final List<Cut> cuts = new ArrayList<>();

  private Cuts(List<SortVector> keys, int[] order, long[] sizes, long limit) {
    this.keys = keys;
    this.order = order;
    this.limit = limit;
    this.sizeBefore = new long[order.length + 1];
    for (int i = 0; i < order.length; i++) {
      sizeBefore[i + 1] = sizeBefore[i] + sizes[order[i]];
    }
  }

  /** Where each piece ends. Rows that are equal in every key are cut apart if they must be. */
  public static int[] ends(List<SortVector> keys, int[] order, long[] sizes, long limit) {
    Cuts finder = new Cuts(keys, order, sizes, limit);
    finder.cut(0, order.length, 0);
    finder.cuts.add(new Cut(order.length, 0, true));
    return finder.cuts.stream().mapToInt(Cut::position).filter(end -> end > 0).distinct().toArray();
  }

  /** The borders that keys describe, with one on each side of any value that is too large. */
  static List<Cut> borders(List<SortVector> keys, int[] order, long[] sizes, long limit) {
    Cuts finder = new Cuts(keys, order, sizes, limit);
    finder.cut(0, order.length, 0);
    return finder.cuts.stream().filter(cut -> cut.depth() <= keys.size()).toList();
  }

  /** Where the run of rows that equal the one at {@code from} in all the given keys ends. */
  public static int endOfRun(List<SortVector> keys, int[] order, int from) {
    return first(
        from,
        order.length,
        at -> keys.stream().anyMatch(key -> key.compare(order[from], key, order[at]) != 0));
  }

  /** Cuts a range whose rows are equal in the keys before {@code level}. */
  private void cut(int from, int to, int level) {
    int start = from;
    while (to - start > 1 && size(start, to) > limit) {
      int base = start;
      long remaining = size(start, to);
      long even = remaining / ((remaining + limit - 1) / limit);
      int middle = Math.min(to - 1, first(start, to, at -> size(base, at + 1) > even));
      int runStart = first(start, middle, at -> isSame(level, middle, at));
      int runEnd = first(middle + 1, to, at -> !isSame(level, middle, at));
      if (size(runStart, runEnd) > limit) {
        cuts.add(new Cut(runStart, level + 1, false));
        cut(runStart, runEnd, level + 1);
        cuts.add(new Cut(runEnd, level + 1, true));
        start = runEnd;
      } else {
        boolean endIsNearer = size(start, runEnd) - even < even - size(start, runStart);
        start = runStart == start || (endIsNearer && runEnd < to) ? runEnd : runStart;
        cuts.add(new Cut(start, level + 1, true));
      }
    }
  }

  /** Past the last key, each row is a value of its own. */
  private boolean isSame(int level, int position, int other) {
    if (level >= keys.size()) {
      return position == other;
    }
    SortVector key = keys.get(level);
    return key.compare(order[position], key, order[other]) == 0;
  }

  private long size(int from, int to) {
    return sizeBefore[to] - sizeBefore[from];
  }

  /** The first position that passes a test which, once passed, stays passed; else {@code to}. */
  static int first(int from, int to, IntPredicate test) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
