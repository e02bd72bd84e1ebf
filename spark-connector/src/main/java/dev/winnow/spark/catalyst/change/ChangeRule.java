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
    if (!isChange(plan) || Statement.targetOf(plan) == null) {
      return plan;
    }
    LogicalPlan written = Assignments.asWritten(plan);
    boolean isReady =
        written.resolved()
            && written.missingInput().isEmpty()
            && PlanHelper.specialExpressionsInUnsupportedOperator(written).isEmpty()
            && !(written instanceof MergeIntoTable merge && merge.needSchemaEvolution());
    return isReady ? new ChangeCommand(written, plan.getTagValue(IS_EXPLAINED).isDefined()) : plan;
  }

  private static boolean isChange(LogicalPlan plan) {
    return plan instanceof DeleteFromTable
        || plan instanceof UpdateTable
        || plan instanceof MergeIntoTable;
  }
}
