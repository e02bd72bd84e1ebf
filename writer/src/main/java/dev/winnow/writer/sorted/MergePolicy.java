package dev.winnow.writer.sorted;

import dev.winnow.reader.sorted.LiveRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Picks the runs to build again as one. Runs of like size are merged, so both the number of runs
 * and the times that a row is indexed grow with the logarithm of the table.
 */
public enum MergePolicy {
  /** Merges nothing. */
  NONE(Integer.MAX_VALUE),

  /** Merges eight runs at a time, and only while that costs little beside the new rows. */
  CHEAP(8),

  /** Leaves at most one run of each size. */
  THOROUGH(2);

  private static final int TIER_FACTOR = 8;

  /** All runs of fewer rows count as being of one size. */
  private static final long SMALLEST_TIER_ROWS = 1 << 15;

  /** A cheap merge has no more rows than this, or than a multiple of the new ones. */
  private static final long CHEAP_ROWS = 4 << 20;

  private static final int CHEAP_MULTIPLE = 16;

  private final int fanIn;

  MergePolicy(int fanIn) {
    this.fanIn = fanIn;
  }

  /** The runs whose files join those of a new run. */
  List<LiveRun> absorbed(List<LiveRun> runs, long newRows) {
    long budget =
        switch (this) {
          case NONE -> 0;
          case CHEAP -> Math.max(CHEAP_ROWS, CHEAP_MULTIPLE * newRows);
          case THOROUGH -> Long.MAX_VALUE;
        };
    List<LiveRun> absorbed = new ArrayList<>();
    long rows = newRows;
    Map<Integer, List<LiveRun>> tiers = new TreeMap<>();
    for (LiveRun run : runs) {
      boolean isMostlyDead = 2 * run.rows() < run.entries();
      if (isMostlyDead && rows + run.rows() <= budget) {
        absorbed.add(run);
        rows += run.rows();
      } else {
        tiers.computeIfAbsent(tier(run.rows()), tier -> new ArrayList<>()).add(run);
      }
    }
    for (Map.Entry<Integer, List<LiveRun>> tier : tiers.entrySet()) {
      int count = tier.getValue().size() + (rows > 0 && tier(rows) == tier.getKey() ? 1 : 0);
      long merged = rows + tier.getValue().stream().mapToLong(LiveRun::rows).sum();
      if (count >= fanIn && merged <= budget) {
        absorbed.addAll(tier.getValue());
        rows = merged;
      }
    }
    return absorbed;
  }

  private static int tier(long rows) {
    return rows < SMALLEST_TIER_ROWS ? 0 : 1 + tier(rows / TIER_FACTOR);
  }
}
