package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.scan.WinnowScan;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.PushDownPredicates;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.dynamicpruning.CleanupDynamicPruningFilters;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;
import org.apache.spark.sql.types.DataTypes;

/**
 * Lets a filtered Winnow table prune the partitions of a table in another format. Spark does that
 * only where it sees a selective filter, and our scans take over every filter; so its rules run
 * once more, with a stand-in above each such scan.
 */
public final class DimensionFilters extends Rule<LogicalPlan> {
  public static final DimensionFilters INSTANCE = new DimensionFilters();

  private static final TreeNodeTag<Boolean> IS_DONE = new TreeNodeTag<>("winnow.isPruned");
  private static final Expression STAND_IN =
      new EqualTo(
          Literal.create("winnow", DataTypes.StringType),
          Literal.create("winnow", DataTypes.StringType));

  private DimensionFilters() {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.getTagValue(IS_DONE).isDefined()
        || !plan.containsPattern(TreePattern.JOIN())
        || !plan.exists(DimensionFilters::isFilteredScan)
        || plan.collectLeaves().forall(leaf -> Relations.scanOf(leaf) != null)) {
      return plan;
    }
    LogicalPlan marked = marked(plan);
    LogicalPlan pruned = PartitionPruning$.MODULE$.apply(marked);
    if (!pruned.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY())) {
      return plan;
    }
    LogicalPlan result = unmarked(pruned);
    for (LogicalPlan before = null; before == null || !before.fastEquals(result); ) {
      before = result;
      result = PushDownPredicates.apply(result);
    }
    result = unmarked(CleanupDynamicPruningFilters.apply(result));
    result.setTagValue(IS_DONE, true);
    return result;
  }

  private static boolean isFilteredScan(LogicalPlan node) {
    WinnowScan scan = Relations.scanOf(node);
    return scan != null
        && scan.conditions().conjuncts().stream()
            .anyMatch(PartitionPruning$.MODULE$::isLikelySelective);
  }

  /** Also drops the pruning that Spark found on its own, which it is about to find again. */
  private static LogicalPlan marked(LogicalPlan node) {
    return isFilteredScan(node)
        ? new Filter(STAND_IN, node)
        : without(
            DynamicPruningSubquery.class::isInstance, node.mapChildren(DimensionFilters::marked));
  }

  private static LogicalPlan unmarked(LogicalPlan node) {
    LogicalPlan below = node.mapChildren(DimensionFilters::unmarked);
    return without(
        part -> part.equals(STAND_IN) || part.equals(Literal.TrueLiteral()),
        (LogicalPlan) below.mapExpressions(DimensionFilters::unmarked));
  }

  private static Expression unmarked(Expression expression) {
    return expression instanceof DynamicPruningSubquery pruning
        ? pruning.withNewPlan(unmarked(pruning.buildQuery()))
        : expression.mapChildren(DimensionFilters::unmarked);
  }

  private static LogicalPlan without(Predicate<Expression> isDropped, LogicalPlan node) {
    if (!(node instanceof Filter filter)) {
      return node;
    }
    List<Expression> parts =
        asJava(PartitionPruning$.MODULE$.splitConjunctivePredicates(filter.condition()));
    if (parts.stream().noneMatch(isDropped)) {
      return node;
    }
    return parts.stream()
        .filter(isDropped.negate())
        .reduce(And::new)
        .<LogicalPlan>map(kept -> filter.copy(kept, filter.child()))
        .orElse(filter.child());
  }
}
