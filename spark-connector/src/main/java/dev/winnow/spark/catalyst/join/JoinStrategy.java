package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.plan.DriverExec;
import dev.winnow.spark.catalyst.plan.ScanPlace;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import scala.collection.immutable.Seq;

/**
 * Lets Spark plan a whole query, and improves the result before Spark adds exchanges and sorts to
 * it. Adaptive execution comes here again with each new plan.
 */
public final class JoinStrategy extends SparkStrategy {
  public static final JoinStrategy INSTANCE = new JoinStrategy();

  private static final TreeNodeTag<Boolean> IS_SEEN = new TreeNodeTag<>("winnow.isSeen");

  private JoinStrategy() {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan logical) {
    if (!(logical instanceof ReturnAnswer root)
        || root.getTagValue(IS_SEEN).isDefined()
        || root.isStreaming()
        || !root.exists(node -> Relations.scanOf(node) != null)) {
      return Seqs.of(List.of());
    }
    ReturnAnswer seen = new ReturnAnswer(root.child());
    seen.setTagValue(IS_SEEN, true);
    SparkPlan plan = plan(seen);
    if (!(plan instanceof DriverExec)) {
      plan = new BucketPlanner().plan(placed(plan, false));
      plan = SubqueryFilterExec.add(SingleTask.where(RuntimeFilters.add(plan), false));
    }
    return Seqs.of(List.of(plan));
  }

  private static SparkPlan plan(LogicalPlan logical) {
    return SparkSession.active().sessionState().planner().plan(logical).next();
  }

  /**
   * Has the driver read what it is going to broadcast, and tasks all else that is joined: rows that
   * the driver read would have to be sent to them, and know nothing of buckets.
   */
  private static SparkPlan placed(SparkPlan node, boolean isJoined) {
    if (node instanceof DriverExec && isJoined) {
      LogicalPlan logical = node.logicalLink().get();
      ScanPlace.TASKS.assignAll(logical);
      return placed(plan(logical), true);
    }
    return Plans.mapChildren(
        DistinctKeys.under(node),
        (side, child) ->
            Plans.isBroadcast(node, side)
                ? broadcast(node, child)
                : placed(child, isJoined || node instanceof BaseJoinExec));
  }

  private static SparkPlan broadcast(SparkPlan join, SparkPlan build) {
    SparkPlan input = build instanceof ProjectExec project ? project.child() : build;
    // Spark's partition pruning needs a broadcast to stay as it would be planned on its own.
    if (!(input instanceof WinnowScanExec)
        || join.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY())) {
      return placed(build, false);
    }
    LogicalPlan logical = build.logicalLink().get();
    ScanPlace.BROADCAST.assignAll(logical);
    return plan(logical);
  }
}
