package dev.winnow.spark.catalyst.join;

import org.jspecify.annotations.Nullable;

/**
 * Scans and exchanges that meet in joins with no shuffle between them, and so must agree on a
 * number of partitions. The number is settled only once the whole plan was seen.
 */
final class PartitionGroup {
  /** Fewer rows than this do not repay the start of a task. */
  private static final long MIN_ROWS_A_TASK = 100_000;

  private @Nullable PartitionGroup mergedInto;

  /** The greatest number that every member can give; 0 if they can give any. */
  private int count;

  private boolean isFixed;
  private boolean hasScans;
  private boolean hasOthers;
  private boolean isUsed;
  private long rows;

  private PartitionGroup(int count, boolean isFixed, boolean isScan, long rows) {
    this.count = count;
    this.isFixed = isFixed;
    this.hasScans = isScan;
    this.hasOthers = !isScan;
    this.rows = rows;
  }

  static PartitionGroup ofScan(int buckets, long rows) {
    return new PartitionGroup(buckets, false, true, rows);
  }

  /** Of a finished stage, another format's buckets, or a repartitioning that the query asks for. */
  static PartitionGroup ofFixed(int count) {
    return new PartitionGroup(count, true, false, 0);
  }

  /** Of exchanges that are still to be added. */
  static PartitionGroup ofShuffle() {
    return new PartitionGroup(0, false, false, 0);
  }

  private PartitionGroup root() {
    return mergedInto == null ? this : mergedInto.root();
  }

  boolean hasScans() {
    return root().hasScans;
  }

  /** About how many rows the group's scans return. */
  long rows() {
    return root().rows;
  }

  int maxCount() {
    return root().count;
  }

  /** Notes that an operator relies on the partitions. */
  void use() {
    root().isUsed = true;
  }

  /** Notes that an exchange sends rows of an unknown number into the partitions. */
  void addShuffle() {
    root().hasOthers = true;
  }

  /** Whether the group's scans must read by bucket. */
  boolean isBucketed() {
    return root().isUsed && root().hasScans;
  }

  /** Whether the two can share a number of partitions that leaves no core idle for their sake. */
  boolean fits(PartitionGroup other, int cores) {
    PartitionGroup a = root();
    PartitionGroup b = other.root();
    int common = gcd(a.count, b.count);
    return (!a.isFixed || common == a.count)
        && (!b.isFixed || common == b.count)
        && (common == a.count || common == b.count || common >= cores);
  }

  void merge(PartitionGroup other) {
    PartitionGroup a = root();
    PartitionGroup b = other.root();
    a.count = gcd(a.count, b.count);
    a.isFixed |= b.isFixed;
    a.hasScans |= b.hasScans;
    a.hasOthers |= b.hasOthers;
    a.rows += b.rows;
    b.mergedInto = a;
  }

  /** The number of partitions. Where few rows are left, a task takes several buckets. */
  int count(int cores) {
    PartitionGroup all = root();
    long wanted = Math.max(cores, all.rows / MIN_ROWS_A_TASK);
    for (long fewer = wanted; fewer < all.count && !all.hasOthers; fewer++) {
      if (all.count % fewer == 0) {
        return (int) fewer;
      }
    }
    return all.count;
  }

  private static int gcd(int a, int b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
