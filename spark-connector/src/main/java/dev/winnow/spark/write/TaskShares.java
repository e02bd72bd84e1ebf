package dev.winnow.spark.write;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Shares the slots of a shuffle among tasks by their sizes: small neighbours go to one task, and a
 * hot one, which would keep a task busy while the other cores idle, to several.
 *
 * @param whole each task's slots, as the first and the one after the last
 * @param hot the slots that are too large for one task
 * @param hotTasks how many tasks the hot slots are worth together
 */
record TaskShares(List<int[]> whole, List<Integer> hot, int hotTasks) {
  /** Less than this is not worth a task of its own. */
  private static final long MIN_TASK_BYTES = 1 << 20;

  private static final long MAX_JOINED_BYTES = 32 << 20;

  /** Splitting a slot also splits its files, which is not worth it for less than this. */
  private static final long MIN_SPLIT_BYTES = 8 << 20;

  private static final long MAX_TASK_BYTES = 1 << 30;

  static TaskShares of(long[] slotBytes, int cores, long targetFileSize) {
    long perCore = Arrays.stream(slotBytes).sum() / cores;
    long minSplit = Math.max(MIN_TASK_BYTES, Math.min(MIN_SPLIT_BYTES, targetFileSize));
    long hotBytes = Math.max(2 * minSplit, Math.min(perCore + perCore / 3, 2 * MAX_TASK_BYTES));
    long joinedBytes = Math.max(MIN_TASK_BYTES, Math.min(perCore / 4, MAX_JOINED_BYTES));
    List<int[]> whole = new ArrayList<>();
    List<Integer> hot = new ArrayList<>();
    long hotTotal = 0;
    long joined = joinedBytes;
    for (int slot = 0; slot < slotBytes.length; slot++) {
      long bytes = slotBytes[slot];
      if (bytes > hotBytes && (cores > 1 || bytes > 2 * MAX_TASK_BYTES)) {
        hot.add(slot);
        hotTotal += bytes;
        joined = joinedBytes;
      } else if (bytes > 0 && joined + bytes > joinedBytes) {
        whole.add(new int[] {slot, slot + 1});
        joined = bytes;
      } else if (bytes > 0) {
        whole.get(whole.size() - 1)[1] = slot + 1;
        joined += bytes;
      }
    }
    long splitBytes = Math.max(minSplit, Math.min(hotTotal / cores + 1, MAX_TASK_BYTES));
    return new TaskShares(whole, hot, (int) ((hotTotal + splitBytes - 1) / splitBytes));
  }
}
