package dev.winnow.spark.catalyst.join;

import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Part of a plan while the numbers of partitions are open.
 *
 * @param plan builds it, once they are settled
 * @param partitioning what its rows would have, always with {@link #ANY_COUNT} partitions
 * @param group present if the partitioning may be one by hash
 */
record Sketch(Supplier<SparkPlan> plan, Partitioning partitioning, @Nullable PartitionGroup group) {
  /** Stands for the number of the group, which keeps that number out of Spark's comparisons. */
  static final int ANY_COUNT = 2;

  static Sketch unpartitioned(Supplier<SparkPlan> plan) {
    return new Sketch(plan, new UnknownPartitioning(ANY_COUNT), null);
  }

  /** The group, if the rows lie as an operator needs them. */
  @Nullable PartitionGroup serving(ClusteredDistribution needed) {
    return partitioning.satisfies(needed) ? group : null;
  }

  /**
   * Shuffled into a group's partitions. Spark is left to add the exchange unless buckets dictate
   * its number, since it would rather shuffle a large table than an aggregate of more partitions.
   */
  Sketch shuffled(Seq<Expression> key, PartitionGroup target) {
    target.addShuffle();
    Supplier<SparkPlan> shuffled =
        () -> target.isBucketed() ? exchange(plan.get(), key, target.maxCount()) : plan.get();
    return new Sketch(shuffled, new BucketPartitioning(key, ANY_COUNT), target);
  }

  private static SparkPlan exchange(SparkPlan child, Seq<Expression> key, int count) {
    SparkPlan exchange =
        new ShuffleExchangeExec(
            new BucketPartitioning(key, count),
            child,
            ENSURE_REQUIREMENTS$.MODULE$,
            Option.empty());
    // It would inherit its parent's, and adaptive execution would take its stage for the parent.
    if (child.logicalLink().isDefined()) {
      exchange.setLogicalLink(child.logicalLink().get());
    }
    return exchange;
  }
}
