package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.write.WinnowWriteBuilder;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Map;

/**
 * Takes two kinds of overwrite past limits of Spark's planner: a dynamic one, which could not use
 * the column shuffle, and one whose condition has no form as a data source predicate.
 */
public final class OverwriteRule extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(PartialFunction.fromFunction(OverwriteRule::rewrite));
  }

  private static LogicalPlan rewrite(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand write
        && plan.resolved()
        && write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof WinnowTable table)) {
      return plan;
    }
    Map<String, String> options;
    Function<WinnowWriteBuilder, WriteBuilder> overwrite;
    if (plan instanceof OverwritePartitionsDynamic dynamic) {
      options = dynamic.writeOptions();
      // Only insertInto is by position and has options of its own. It names no partition, and is
      // dynamic because of the session, so its options have the last word.
      boolean optionsDecide = !dynamic.isByName() && options.nonEmpty();
      overwrite =
          optionsDecide
              ? WinnowWriteBuilder::truncate
              : WinnowWriteBuilder::overwriteDynamicPartitions;
    } else if (plan instanceof OverwriteByExpression where
        && !where.deleteExpr().equals(Literal.TrueLiteral())) {
      options = where.writeOptions();
      overwrite = builder -> builder.overwrite(RowCondition.ofResolved(where.deleteExpr()));
    } else {
      return plan;
    }
    return new OverwriteByExpression(
        Relations.withTable(relation, new OverwriteTarget(table, overwrite)),
        Literal.TrueLiteral(),
        write.query(),
        options,
        write.isByName(),
        Option.empty(),
        Option.empty());
  }
}
