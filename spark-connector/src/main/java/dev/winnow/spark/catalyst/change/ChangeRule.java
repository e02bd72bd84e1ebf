package dev.winnow.spark.catalyst.change;

import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.PlanHelper;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.PartialFunction;

/** Takes over each DELETE, UPDATE and MERGE of a Winnow table as soon as it is resolved. */
public final class ChangeRule extends Rule<LogicalPlan> {
  private static final TreeNodeTag<Boolean> IS_EXPLAINED = new TreeNodeTag<>("winnow.isExplained");

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.COMMAND())
        ? plan.resolveOperatorsUp(PartialFunction.fromFunction(ChangeRule::takeOver))
        : plan;
  }

  private static LogicalPlan takeOver(LogicalPlan plan) {
    if (plan instanceof ExplainCommand explain) {
      // It analyses its statement later, on its own.
      explain
          .logicalPlan()
          .find(ChangeRule::isChange)
          .foreach(
              change -> {
                change.setTagValue(IS_EXPLAINED, true);
                return change;
              });
    }
    DataSourceV2Relation target = isChange(plan) ? Statement.targetOf(plan) : null;
    if (target == null) {
      return plan;
    }
    if (plan instanceof MergeIntoTable merge && merge.evaluateSchemaEvolution()) {
      return SchemaEvolution.apply(merge, target);
    }
    LogicalPlan written = Assignments.asWritten(plan);
    boolean isReady =
        written.resolved()
            && written.missingInput().isEmpty()
            && PlanHelper.specialExpressionsInUnsupportedOperator(written).isEmpty();
    return isReady ? new ChangeCommand(written, plan.getTagValue(IS_EXPLAINED).isDefined()) : plan;
  }

  private static boolean isChange(LogicalPlan plan) {
    return plan instanceof DeleteFromTable
        || plan instanceof UpdateTable
        || plan instanceof MergeIntoTable;
  }
}
