package dev.winnow.reader;

import static java.util.Objects.requireNonNull;

import dev.winnow.reader.rows.FileScan;
import java.util.Arrays;
import java.util.List;

/**
 * Bounds on the largest of the splits that {@link ScanPlan#splitsByBucket} makes.
 *
 * @param maxRows proven, and before any aggregation
 */
public record BucketSizes(int maxFiles, long maxRows) {
  /** A merge keeps each file open. Past these, a sort that can spill is the better tool. */
  private static final int MAX_MERGED_FILES = 128;

  private static final long MAX_MERGE_BYTES = 64 << 20;

  /** Past this a merge waits for memory, and is no quicker than a sort that does not spill. */
  private static final long QUICK_MERGE_BYTES = 32 << 20;

  static BucketSizes of(List<PlannedFile> files, int count) {
    int[] fileCounts = new int[count];
    long[] rowCounts = new long[count];
    for (PlannedFile file : files) {
      int split = requireNonNull(file.entry().name()).bucket() % count;
      fileCounts[split]++;
      rowCounts[split] += file.maxRows();
    }
    return new BucketSizes(
        Arrays.stream(fileCounts).max().orElse(0), Arrays.stream(rowCounts).max().orElse(0));
  }

  /** Whether each split can merge its files with few open at once, and in little memory. */
  public boolean canMerge(Estimates estimates) {
    return maxFiles <= 1
        || (maxFiles <= MAX_MERGED_FILES && heldBytes(estimates) <= MAX_MERGE_BYTES);
  }

  /** Whether merging is so much quicker than a sort that there is time left to sort its ties. */
  public boolean mergesQuickly(Estimates estimates, double sortMemory) {
    return heldBytes(estimates) <= QUICK_MERGE_BYTES || maxRows * estimates.rowBytes() > sortMemory;
  }

  private double heldBytes(Estimates estimates) {
    return Math.min(maxRows, (long) maxFiles * FileScan.BATCH_ROWS) * estimates.rowBytes();
  }
}
