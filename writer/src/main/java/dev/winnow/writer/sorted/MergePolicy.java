package dev.winnow.writer.sorted;

import dev.winnow.reader.sorted.LiveRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Picks the runs to build again as one. Runs of like size are merged eight at a time, so both the
 * number of runs and the times that a row is indexed grow with the logarithm of the table.
 */
final class MergePolicy {
  private static final int FAN_IN = 8;

  /** All runs of fewer rows count as being of one size. */
  private static final long SMALLEST_TIER_ROWS = 1 << 15;

  private MergePolicy() {}

  /**
   * The runs whose files join those of a new run.
   *
   * @param budget the most rows that the new run may then have
   */
  static List<LiveRun> absorbed(List<LiveRun> runs, long newRows, long budget) {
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
      if (count >= FAN_IN && merged <= budget) {
        absorbed.addAll(tier.getValue());
        rows = merged;
      }
    }
    return absorbed;
  }

  private static int tier(long rows) {
    return rows < SMALLEST_TIER_ROWS ? 0 : 1 + tier(rows / FAN_IN);
  }
}
