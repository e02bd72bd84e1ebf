package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.write.RowDeletion;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTableWithFilters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.PartialFunction;

/**
 * Hands a DELETE its condition whole. Spark's planner passes on only simple predicates, and fails
 * on any table with a CHAR column.
 */
public final class DeleteRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(PartialFunction.fromFunction(DeleteRule::rewrite));
  }

  private static LogicalPlan rewrite(LogicalPlan plan) {
    if (plan instanceof DeleteFromTable delete
        && plan.resolved()
        && !SubqueryExpression.hasSubquery(delete.condition())
        && !delete.table().exists(node -> node instanceof View)
        && delete.table().collectLeaves().head() instanceof DataSourceV2Relation relation
        && relation.table() instanceof WinnowTable table) {
      Target target = new Target(table, RowCondition.ofResolved(delete.condition()));
      return new DeleteFromTableWithFilters(
          relation.copy(
              target,
              relation.output(),
              relation.catalog(),
              relation.identifier(),
              relation.options(),
              relation.timeTravelSpec()),
          Seqs.of(List.<Predicate>of()));
    }
    return plan;
  }

  private record Target(WinnowTable table, RowCondition condition) implements SupportsDeleteV2 {
    @Override
    public String name() {
      return table.name();
    }

    @Override
    public Column[] columns() {
      return table.columns();
    }

    @Override
    public Set<TableCapability> capabilities() {
      return table.capabilities();
    }

    @Override
    public void deleteWhere(Predicate[] none) {
      RowDeletion.delete(table.stored(), condition);
    }
  }
}
