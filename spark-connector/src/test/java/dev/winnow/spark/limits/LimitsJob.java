package dev.winnow.spark.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.winnow.format.io.SharedCache;
import dev.winnow.spark.SharedSpark;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Runs the trials whose names match its argument. */
final class LimitsJob {
  /** Whether the trials that take minutes have their whole size. */
  static final boolean IS_FULL = Boolean.getBoolean("winnow.limits.full");

  static final long CACHE_BYTES = 16 << 20;
  static final String PASSED = " passed in ";

  private LimitsJob() {}

  public static void main(String[] arguments) {
    Map<String, Runnable> trials = new LinkedHashMap<>();
    trials.put("list", QueryLimits::longInList);
    trials.put("nesting", QueryLimits::deepPredicates);
    trials.put("concurrency", QueryLimits::concurrentQueries);
    trials.put("columns", SizeLimits::manyColumns);
    trials.put("values", SizeLimits::hugeValues);
    trials.put("partitions", SizeLimits::manyPartitions);
    if (IS_FULL) {
      trials.put("text", SizeLimits::hugeIndexedText);
      trials.put("merge", SizeLimits::loadAndMergeLargerThanTheHeap);
    }
    trials.keySet().removeIf(name -> !name.matches(arguments[0]));
    SparkSession.setActiveSession(SharedSpark.spark());
    try {
      trials.forEach(
          (name, trial) -> {
            long start = System.nanoTime();
            trial.run();
            requireCacheWithinBudget(name);
            System.out.println(name + PASSED + (System.nanoTime() - start) / 1_000_000 + " ms");
          });
    } finally {
      SharedSpark.spark().stop();
    }
  }

  /** The cache weighs its entries by estimates, so the heap is asked. */
  private static void requireCacheWithinBudget(String trial) {
    long withCache = settledHeap();
    SharedCache.clear();
    long held = withCache - usedHeap();

    assertThat(held).as("bytes in the cache after %s", trial).isLessThan(2 * CACHE_BYTES);
  }

  /** Spark's threads let go of a query's events and broadcasts some time after it has ended. */
  private static long settledHeap() {
    SharedSpark.drainEvents();
    long before;
    long after = usedHeap();
    do {
      before = after;
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
      after = usedHeap();
    } while (before - after > 1 << 20);
    return after;
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
