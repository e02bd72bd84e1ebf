package dev.winnow.spark.catalyst.filter;

import dev.winnow.spark.catalog.WinnowTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetDateField;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LeafExpression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.String2StringExpression;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DatetimeType;

/**
 * Keeps an expression that may fail behind the test with a scalar subquery that guards it. Spark
 * would move that test to the end before it offers the others to a scan, so the two become one.
 */
public final class SubqueryGuardRule extends Rule<LogicalPlan> {
  /** Operations that fail on no row, and so may go ahead to the scan and its indexes. */
  private static final List<Class<?>> SAFE =
      List.of(
          And.class,
          ArrayContains.class,
          BinaryComparison.class,
          GetDateField.class,
          GetStructField.class,
          In.class,
          InSet.class,
          IsNotNull.class,
          IsNull.class,
          LeafExpression.class,
          Length.class,
          Like.class,
          Not.class,
          Or.class,
          String2StringExpression.class,
          StringPredicate.class,
          Substring.class);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.SCALAR_SUBQUERY())) {
      return plan;
    }
    return plan instanceof Filter filter
            && filter.condition() instanceof And all
            && filter.child() instanceof DataSourceV2Relation relation
            && relation.table() instanceof WinnowTable
        ? guarded(filter, FilterTranslator.operands(all))
        : plan.mapChildren(this::apply);
  }

  private static Filter guarded(Filter filter, List<Expression> conjuncts) {
    List<Expression> free = new ArrayList<>();
    List<Expression> bound = new ArrayList<>();
    for (Expression conjunct : conjuncts) {
      // These are yet to become joins, which Spark finds only among the outermost conjuncts.
      boolean isJoin =
          conjunct.containsPattern(TreePattern.LIST_SUBQUERY())
              || conjunct.containsPattern(TreePattern.EXISTS_SUBQUERY());
      boolean isBound =
          conjunct.containsPattern(TreePattern.SCALAR_SUBQUERY())
              || (!bound.isEmpty() && conjunct.exists(node -> !isSafe(node)));
      (isBound && !isJoin ? bound : free).add(conjunct);
    }
    if (bound.size() < 2) {
      return filter;
    }
    free.add(new EqualNullSafe(all(bound), Literal.TrueLiteral()));
    return filter.copy(all(free), filter.child());
  }

  private static Expression all(List<Expression> conjuncts) {
    return conjuncts.stream().reduce(And::new).orElseThrow();
  }

  private static boolean isSafe(Expression node) {
    if (node instanceof Cast cast) {
      return Cast.canUpCast(cast.child().dataType(), cast.dataType())
          || (cast.child().dataType() instanceof DatetimeType
              && cast.dataType() instanceof DatetimeType);
    }
    return SAFE.stream().anyMatch(safe -> safe.isInstance(node))
        || HasToken.isCall(node)
        || CharPadding.of(node) != null;
  }
}
