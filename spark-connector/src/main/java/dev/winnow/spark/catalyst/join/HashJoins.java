package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import dev.winnow.spark.vector.SparkValues;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a hash join within each bucket. Its table cannot spill, so the manifests must prove that
 * the largest bucket fits in memory.
 */
final class HashJoins {
  /** What Spark's table takes for a row beside its fields, with the room that it needs to grow. */
  private static final int BYTES_A_ROW = 96;

  private static final int BYTES_A_FIELD = 24;

  /** All the tables of a task together leave most of its memory to sorts and aggregates. */
  private static final double MEMORY_SHARE = 0.25;

  /** A merge of sorted sides costs about as much as hashing one this many times smaller. */
  private static final int MIN_RATIO_TO_BEAT_A_MERGE = 4;

  /** The driver gathers and sends fewer rows than this in no time. */
  private static final long SMALL_BROADCAST_ROWS = 32_768;

  /** With this many rows for each key, a broadcast's keys are likely to prune the other side. */
  private static final int ROWS_FOR_A_PRUNING_KEY = 64;

  /** A guess at what is left of rows that are grouped, and the groups then filtered. */
  private static final double SHARE_AFTER_HAVING = 0.05;

  private HashJoins() {}

  /** Null if the join is better off sorting, or is not sure to fit. */
  static @Nullable SparkPlan inPlaceOfSort(SortMergeJoinExec join, boolean isSorted) {
    double left = likelyRows(join.left());
    double right = likelyRows(join.right());
    int side = left < right && !Plans.onlyTestsLeft(join.joinType()) ? Plans.LEFT : Plans.RIGHT;
    double ratio = side == Plans.LEFT ? right / left : left / right;
    // A join that only tests its left rows is better off filtering the right ones by their keys.
    boolean hasRival = isSorted || Plans.onlyTestsLeft(join.joinType());
    return ratio >= (hasRival ? MIN_RATIO_TO_BEAT_A_MERGE : 1) ? hashed(join, side) : null;
  }

  /** Null if the join is better off with its broadcast. */
  static @Nullable SparkPlan inPlaceOfBroadcast(
      BroadcastHashJoinExec join, PartitionGroup build, PartitionGroup streamed) {
    boolean isBetter =
        streamed.hasScans()
            && build.rows() > SMALL_BROADCAST_ROWS
            && build.rows() * ROWS_FOR_A_PRUNING_KEY > streamed.rows()
            && !join.isNullAwareAntiJoin()
            && !join.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY());
    return isBetter ? hashed(join, Plans.buildSide(join)) : null;
  }

  private static @Nullable SparkPlan hashed(BaseJoinExec join, int side) {
    SparkPlan node = (SparkPlan) join;
    if (Plans.isHinted(node)
        || !join.leftKeys().forall(key -> SparkValues.isOrdered(key.dataType()))) {
      return null;
    }
    double bytes = tableBytes(node.children().apply(side)) + heldBytes(node);
    BuildSide build = side == Plans.LEFT ? BuildLeft$.MODULE$ : BuildRight$.MODULE$;
    return bytes <= MEMORY_SHARE * taskMemory()
        ? Plans.inPlaceOf(
            node,
            new ShuffledHashJoinExec(
                join.leftKeys(),
                join.rightKeys(),
                join.joinType(),
                build,
                join.condition(),
                join.left(),
                join.right(),
                false))
        : null;
  }

  /** The tables that joins further down keep in the same task. */
  private static double heldBytes(SparkPlan node) {
    double bytes = node instanceof ShuffledHashJoinExec join ? tableBytes(join.buildPlan()) : 0;
    for (int side = 0; side < node.children().size(); side++) {
      if (!(node instanceof Exchange || Plans.isBroadcast(node, side))) {
        bytes += heldBytes(node.children().apply(side));
      }
    }
    return bytes;
  }

  /** Infinite if nothing is proven, as for strings, whose length no manifest bounds. */
  private static double tableBytes(SparkPlan build) {
    WinnowScanExec scan = boundingScan(build);
    if (scan == null || !build.output().forall(column -> UnsafeRow.isMutable(column.dataType()))) {
      return Double.POSITIVE_INFINITY;
    }
    Buckets buckets = scan.source().buckets();
    // Until the number of partitions is settled, the whole scan must fit.
    int count = buckets == null ? 1 : buckets.count();
    return (double) scan.source().scan().plan().bucketSizes(count).maxRows()
        * (BYTES_A_ROW + BYTES_A_FIELD * build.output().size());
  }

  /** The scan that has, in each partition, at least as many rows as the operator. */
  private static @Nullable WinnowScanExec boundingScan(SparkPlan node) {
    if (node instanceof WinnowScanExec scan) {
      return Buckets.of(scan) == null ? null : scan;
    }
    boolean addsNoRows =
        node instanceof ProjectExec
            || node instanceof FilterExec
            || node instanceof WindowExec
            || node instanceof KeyTapExec
            || (node instanceof BaseAggregateExec groups && groups.groupingExpressions().nonEmpty())
            || (node instanceof BaseJoinExec join && Plans.onlyTestsLeft(join.joinType()));
    return addsNoRows ? boundingScan(node.children().head()) : null;
  }

  /** Takes a join to have as many rows as its larger side. */
  static double likelyRows(SparkPlan node) {
    if (node instanceof WinnowScanExec scan) {
      return Math.max(1, scan.source().scan().plan().estimates().rows());
    } else if (node instanceof BaseJoinExec join && Plans.onlyTestsLeft(join.joinType())) {
      return likelyRows(join.left());
    } else if (node.children().isEmpty()) {
      double bytes =
          node.logicalLink().isEmpty()
              ? Double.MAX_VALUE
              : node.logicalLink().get().stats().sizeInBytes().doubleValue();
      return Math.max(1, bytes / (Long.BYTES + node.schema().defaultSize()));
    }
    double rows =
        asJava(node.children()).stream().mapToDouble(HashJoins::likelyRows).max().orElse(1);
    boolean isHaving =
        node instanceof FilterExec filter && filter.child() instanceof BaseAggregateExec;
    return isHaving ? rows * SHARE_AFTER_HAVING : rows;
  }

  /** The memory for execution that a task can count on while all cores are busy. */
  static double taskMemory() {
    SparkContext context = SparkSession.active().sparkContext();
    SparkConf conf = context.conf();
    double heap =
        context.isLocal()
            ? Runtime.getRuntime().maxMemory()
            : context.executorMemory() * (double) (1 << 20);
    int cores = context.defaultParallelism();
    int slots = context.isLocal() ? cores : conf.getInt("spark.executor.cores", cores);
    return heap * conf.getDouble("spark.memory.fraction", 0.6) / slots;
  }
}
