package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.reader.ScanPlan;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.Partial$;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.collection.immutable.Seq;

/** Spares or shrinks the sorts of an operator that works bucket by bucket. */
final class BucketWork {
  /** A side may be smaller than it seems, since the keys of broadcasts are yet to filter it. */
  private static final int MAX_RATIO_TO_FILTER = 2;

  private BucketWork() {}

  static SparkPlan choose(SparkPlan node) {
    if (node instanceof SortMergeJoinExec join) {
      SortMergeJoinExec merged = (SortMergeJoinExec) merged(withKeysInOrder(join));
      SparkPlan hashed = HashJoins.inPlaceOfSort(join, isSorted(merged));
      return hashed == null ? smallerSideFirst(merged) : choose(hashed);
    }
    if (node instanceof ShuffledHashJoinExec join) {
      return filtered(join, Plans.buildSide(join));
    }
    return node.children().size() == 1 ? ordered(withoutPartialLimit(node)) : merged(node);
  }

  /** It only thins out a shuffle, and here would keep the scan from being merged. */
  private static SparkPlan withoutPartialLimit(SparkPlan node) {
    return node instanceof WindowGroupLimitExec
            && node.children().head() instanceof WindowGroupLimitExec limit
            && limit.mode() == Partial$.MODULE$
        ? Plans.withChild(node, 0, limit.child())
        : node;
  }

  /** Has the scan give the start of the order that the one child must have, and sorts the ties. */
  private static SparkPlan ordered(SparkPlan node) {
    List<SortOrder> needed = asJava(node.requiredChildOrdering().head());
    for (int given = needed.size(); given > 0; given--) {
      Seq<SortOrder> start = Seqs.of(needed.subList(0, given));
      SparkPlan merged = mergedBy(node.children().head(), given);
      if (!SortOrder.orderingSatisfies(merged.outputOrdering(), start)) {
        continue;
      } else if (given == needed.size()) {
        return Plans.withChild(node, 0, merged);
      } else if (merged.collectLeaves().forall(BucketWork::mergesQuickly)) {
        Seq<SortOrder> rest = Seqs.of(needed.subList(given, needed.size()));
        return Plans.withChild(node, 0, new TieSortExec(start, rest, merged));
      }
    }
    return node;
  }

  private static boolean mergesQuickly(SparkPlan leaf) {
    if (!(leaf instanceof WinnowScanExec scan) || scan.source().buckets() == null) {
      return true;
    }
    ScanPlan plan = scan.source().scan().plan();
    return plan.bucketSizes(scan.source().buckets().count())
        .mergesQuickly(plan.estimates(), HashJoins.taskMemory());
  }

  /** A join sorts one side before it reads the other, which the first side's keys can thin out. */
  private static SparkPlan smallerSideFirst(SortMergeJoinExec join) {
    boolean swaps =
        join.joinType() instanceof InnerLike
            && !isSorted(join, Plans.RIGHT)
            && HashJoins.likelyRows(join.right()) < HashJoins.likelyRows(join.left());
    if (!swaps) {
      int first = join.joinType() == RightOuter$.MODULE$ ? Plans.RIGHT : Plans.LEFT;
      return isSorted(join, first)
          ? PartitionKeys.connect(join, first, false)
          : filtered(join, first);
    }
    SortMergeJoinExec swapped =
        new SortMergeJoinExec(
            join.rightKeys(),
            join.leftKeys(),
            join.joinType(),
            join.condition(),
            join.right(),
            join.left(),
            false);
    SparkPlan filtered = filtered(Plans.inPlaceOf(join, swapped), Plans.LEFT);
    return Plans.inPlaceOf(join, new ProjectExec(Seqs.of(asJava(join.output())), filtered));
  }

  private static SparkPlan filtered(BaseJoinExec join, int first) {
    Seq<SparkPlan> sides = ((SparkPlan) join).children();
    return HashJoins.likelyRows(sides.apply(first))
            <= MAX_RATIO_TO_FILTER * HashJoins.likelyRows(sides.apply(1 - first))
        ? PartitionKeys.connect(join, first, true)
        : (SparkPlan) join;
  }

  /** Asks the scans below for the order that each child must have. */
  private static SparkPlan merged(SparkPlan node) {
    return Plans.mapChildren(
        node,
        (side, child) -> {
          Seq<SortOrder> needed = node.requiredChildOrdering().apply(side);
          SparkPlan merged = needed.isEmpty() ? child : mergedBy(child, needed.size());
          return SortOrder.orderingSatisfies(merged.outputOrdering(), needed) ? merged : child;
        });
  }

  private static SparkPlan mergedBy(SparkPlan node, int columns) {
    if (node instanceof WinnowScanExec scan) {
      Buckets buckets = scan.source().buckets();
      return buckets == null
          ? scan
          : scan.with(scan.source().inBuckets(buckets.merged(scan, columns)));
    } else if (node instanceof HashJoin join) {
      int streamed = 1 - Plans.buildSide(join);
      return Plans.withChild(node, streamed, mergedBy(node.children().apply(streamed), columns));
    }
    boolean keepsOrder =
        node.children().size() == 1
            && !(node instanceof Exchange
                || node instanceof SortExec
                || node instanceof TieSortExec)
            // A merged batch has no one file for input_file_name() to name.
            && node.expressions().forall(Expression::deterministic)
            && isSorted(node);
    return keepsOrder ? Plans.withChild(node, 0, mergedBy(node.children().head(), columns)) : node;
  }

  private static boolean isSorted(SparkPlan node) {
    return IntStream.range(0, node.children().size()).allMatch(side -> isSorted(node, side));
  }

  private static boolean isSorted(SparkPlan node, int side) {
    return SortOrder.orderingSatisfies(
        node.children().apply(side).outputOrdering(), node.requiredChildOrdering().apply(side));
  }

  /** The same join with its keys as the left side is clustered, however the query lists them. */
  private static SparkPlan withKeysInOrder(SortMergeJoinExec join) {
    List<Expression> left = Plans.keys(join, Plans.LEFT);
    List<Expression> right = Plans.keys(join, Plans.RIGHT);
    List<Integer> positions = new ArrayList<>();
    for (SortOrder sorted : asJava(mergedBy(join.left(), left.size()).outputOrdering())) {
      IntStream.range(0, left.size())
          .filter(key -> sorted.children().exists(left.get(key)::semanticEquals))
          .forEach(positions::add);
    }
    IntStream.range(0, left.size()).forEach(positions::add);
    return Plans.inPlaceOf(
        join,
        new SortMergeJoinExec(
            Seqs.of(positions.stream().distinct().map(left::get).toList()),
            Seqs.of(positions.stream().distinct().map(right::get).toList()),
            join.joinType(),
            join.condition(),
            join.left(),
            join.right(),
            false));
  }
}
