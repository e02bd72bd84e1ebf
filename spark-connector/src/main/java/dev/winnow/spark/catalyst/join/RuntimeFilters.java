package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastMode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Hands the keys of each broadcast to the scans whose other rows a join is sure to drop. */
final class RuntimeFilters {
  /** Each scan holds a copy of the broadcast's plan, and copies within copies must stay few. */
  private static final int MAX_SOURCE_OPERATORS = 100;

  private RuntimeFilters() {}

  /** The values of one key of a broadcast; with null too, for a null-safe join. */
  record Source(SparkPlan build, BroadcastMode mode, BroadcastKey key) {}

  /** Works from the top, so that a broadcast has all its own filters before it is copied. */
  static SparkPlan add(SparkPlan node) {
    if (node instanceof RuntimeFilterExec) {
      return node;
    } else if (node instanceof BroadcastHashJoinExec join) {
      return fromBroadcast(join);
    }
    SparkPlan done = Plans.mapChildren(node, (side, child) -> add(child));
    return done instanceof ShuffledJoin ? across(across(done, Plans.LEFT), Plans.RIGHT) : done;
  }

  private static SparkPlan fromBroadcast(BroadcastHashJoinExec join) {
    int side = 1 - Plans.buildSide(join);
    BroadcastHashJoinExec built =
        (BroadcastHashJoinExec) Plans.withChild(join, 1 - side, add(join.buildPlan()));
    SparkPlan streamed = join.streamedPlan();
    List<Expression> keys = Plans.keys(join, side);
    for (int i = 0; i < keys.size(); i++) {
      Expression compared = withoutDefault(keys.get(i));
      Expression column = KeyPath.column(compared);
      Source source = column == null ? null : source(built, i, !compared.equals(keys.get(i)));
      if (column != null && source != null) {
        streamed = push(streamed, column, source, true, false);
      }
    }
    return Plans.withChild(built, side, add(streamed));
  }

  /** Spark joins null-safely on {@code coalesce(key, default)} and {@code isnull(key)}. */
  private static Expression withoutDefault(Expression key) {
    Expression inner = key;
    while (inner instanceof KnownFloatingPointNormalized || inner instanceof NormalizeNaNAndZero) {
      inner = inner.children().head();
    }
    return inner instanceof Coalesce ? inner.children().head() : key;
  }

  private static @Nullable Source source(BroadcastHashJoinExec join, int key, boolean keepsNull) {
    int side = Plans.buildSide(join);
    SparkPlan build = join.buildPlan();
    if (!Plans.dropsUnmatched(join.joinType(), 1 - side) || !runsOnce(build)) {
      return null;
    }
    List<DataType> types = Plans.keys(join, side).stream().map(Expression::dataType).toList();
    BroadcastMode mode =
        ((BroadcastDistribution) join.requiredChildDistribution().apply(side)).mode();
    return new Source(build, mode, new BroadcastKey(types, key, keepsNull));
  }

  /** Whether Spark will take a second broadcast of this plan for the first, and reuse it. */
  private static boolean runsOnce(SparkPlan build) {
    return SQLConf.get().exchangeReuseEnabled()
        && build.deterministic()
        && build.map(node -> node).size() <= MAX_SOURCE_OPERATORS
        && build
            .collectLeaves()
            .forall(
                leaf ->
                    leaf instanceof WinnowScanExec
                        || leaf instanceof QueryStageExec
                        || leaf.clone().sameResult(leaf));
  }

  /** Filters one side of a join by the broadcasts that have already limited the other's keys. */
  private static SparkPlan across(SparkPlan node, int side) {
    BaseJoinExec join = (BaseJoinExec) node;
    SparkPlan filtered = node.children().apply(side);
    List<Expression> keys = Plans.keys(join, side);
    for (int i = 0; i < keys.size() && Plans.dropsUnmatched(join.joinType(), side); i++) {
      Expression own = KeyPath.column(keys.get(i));
      Expression other = KeyPath.column(Plans.keys(join, 1 - side).get(i));
      if (own != null && other != null) {
        for (Source source : limiting(node.children().apply(1 - side), other)) {
          filtered = push(filtered, own, source, false, false);
        }
      }
    }
    return Plans.withChild(node, side, filtered);
  }

  /** The broadcasts that hold every value that a column has. */
  private static List<Source> limiting(SparkPlan node, Expression column) {
    List<Source> sources = new ArrayList<>();
    if (node instanceof BroadcastHashJoinExec join) {
      for (int i = 0; i < join.leftKeys().size(); i++) {
        boolean isKey =
            KeyPath.isSame(column, join.leftKeys().apply(i))
                || KeyPath.isSame(column, join.rightKeys().apply(i));
        Stream.ofNullable(isKey ? source(join, i, false) : null).forEach(sources::add);
      }
    }
    for (KeyPath path : paths(node, column)) {
      if (!(node instanceof UnionExec || Plans.isBroadcast(node, path.side()))) {
        sources.addAll(limiting(node.children().apply(path.side()), path.key()));
      }
    }
    return sources;
  }

  private static List<KeyPath> paths(SparkPlan node, Expression key) {
    boolean isShuffle =
        node instanceof ShuffleExchangeExec shuffle
            && shuffle.shuffleOrigin() == ENSURE_REQUIREMENTS$.MODULE$;
    return isShuffle ? List.of(new KeyPath(0, key, false)) : KeyPath.below(node, key);
  }

  /**
   * Filters the scans from which a key comes.
   *
   * @param mayChangeBroadcasts false once the broadcasts below may have been copied
   * @param isGrouped whether rows are combined above, so that all or none of a key's must go
   */
  private static SparkPlan push(
      SparkPlan node,
      Expression key,
      Source source,
      boolean mayChangeBroadcasts,
      boolean isGrouped) {
    if (node instanceof WinnowScanExec || node instanceof RuntimeFilterExec) {
      return RuntimeFilterExec.filter(node, key, source);
    } else if (node instanceof UnionExec && isGrouped) {
      return node;
    }
    boolean groups = isGrouped || node instanceof BaseAggregateExec || node instanceof WindowExec;
    SparkPlan filtered = node;
    for (KeyPath path : paths(node, key)) {
      // Spark's partition pruning needs a broadcast to stay as it would be planned on its own.
      if (!Plans.isBroadcast(node, path.side())
          || (mayChangeBroadcasts
              && !path.isEquated()
              && !node.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY()))) {
        SparkPlan child = node.children().apply(path.side());
        filtered =
            Plans.withChild(
                filtered,
                path.side(),
                push(child, path.key(), source, mayChangeBroadcasts, groups));
      }
    }
    return filtered;
  }
}
