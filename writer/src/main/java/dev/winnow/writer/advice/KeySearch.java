package dev.winnow.writer.advice;

import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.reader.manifest.FileEntry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the best keys by varying one part at a time. Each candidate is judged with the indexes
 * that suit it best, since an index can often do what a key would, and leave the key free.
 */
final class KeySearch {
  /** In the units of {@link Design#slowness}. The first is for rewriting the whole table. */
  private static final double PRICE_OF_REWRITING = 0.05;

  private static final double PRICE_OF_A_COLUMN = 0.01;
  private static final double PRICE_OF_BUCKETS = 0.03;

  /** Every write makes a file for each partition that it touches. */
  private static final double PRICE_OF_PARTITIONS = 0.06;

  /**
   * Estimates take the rows in the order in which they came, which only a key makes later loads
   * keep.
   */
  private static final double WORTH_OF_A_NAMED_ORDER = 0.05;

  private static final int MAX_PASSES = 3;

  private final Workload workload;
  private final IndexSearch indexes;
  private final Placement present;
  private final Map<Placement, Double> scores = new HashMap<>();

  KeySearch(Workload workload, IndexSearch indexes) {
    this.workload = workload;
    this.indexes = indexes;
    this.present = Placement.of(workload.sample().table());
  }

  /** The keys to rewrite the table with, or null if that would not beat a design of its files. */
  @Nullable Placement betterThan(Design asStored, KeyCandidates candidates) {
    Placement best = present;
    Placement before = null;
    for (int pass = 0; pass < MAX_PASSES && !best.equals(before); pass++) {
      before = best;
      for (Function<Placement, Stream<Placement>> variation : candidates.variations()) {
        for (Placement keys : variation.apply(best).toList()) {
          best = score(keys) < score(best) ? keys : best;
        }
      }
    }
    double toBeat = indexes.score(asStored, 1);
    if (isInPresentLayout()) {
      // Else a difference between the files and their model would count as a gain, every time.
      toBeat = Math.min(toBeat, score(present));
    }
    if (score(best) + PRICE_OF_REWRITING >= toBeat) {
      return null;
    }
    for (Function<Placement, Placement> naming : candidates.namingArrivalOrder(best)) {
      Placement named = naming.apply(best);
      best =
          score(named) - price(named) < score(best) - price(best) + WORTH_OF_A_NAMED_ORDER
              ? named
              : best;
    }
    return best;
  }

  private boolean isInPresentLayout() {
    for (FileEntry file : workload.sample().liveFiles()) {
      DataFileName name = file.name();
      if (name == null
          || name.layoutId() != present.layout().id()
          || file.spec().specId() != present.spec().specId()) {
        return false;
      }
    }
    return true;
  }

  private double score(Placement keys) {
    return scores.computeIfAbsent(
        keys,
        unused -> {
          Costs costs = new Costs(workload, Arrangement.rewritten(workload.sample(), keys));
          return indexes.score(indexes.choose(costs, 1), 1) + price(keys);
        });
  }

  /** What the table has is free, so it stays unless something else gains. */
  private double price(Placement keys) {
    Layout layout = keys.layout();
    Layout now = present.layout();
    int columns =
        (layout.clusteringKey().equals(now.clusteringKey()) ? 0 : layout.clusteringKey().size())
            + (layout.segmentKey().equals(now.segmentKey()) ? 0 : 2 * layout.segmentKey().size());
    return PRICE_OF_A_COLUMN * columns
        + (keys.hasBucketsOf(present) ? 0 : PRICE_OF_BUCKETS)
        + (keys.spec().equals(present.spec()) ? 0 : PRICE_OF_PARTITIONS);
  }
}
