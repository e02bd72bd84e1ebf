package dev.winnow.spark.catalyst.join;

import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.plan.DriverExec;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.MergingSessionsExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One step of a join key from an operator down to a child. Dropping the child's rows with some
 * values of the key drops the operator's rows with those values, and changes no other row.
 *
 * @param side the child's position
 * @param key a column of the child or a field of one, whose values are stored as the key's are
 * @param isEquated whether the child's column is another one, which a join holds equal to the key
 */
public record KeyPath(int side, Expression key, boolean isEquated) {
  /** The column that an expression reads, if it only widens or normalises it; otherwise null. */
  public static @Nullable Expression column(Expression key) {
    Expression inner = Terms.withoutWidening(key);
    if (inner instanceof KnownFloatingPointNormalized || inner instanceof NormalizeNaNAndZero) {
      return column(inner.children().head());
    }
    Expression root = inner;
    while (root instanceof GetStructField field) {
      root = field.child();
    }
    return root instanceof Attribute && SparkValues.isOrdered(inner.dataType()) ? inner : null;
  }

  /** None below a limit, a sample or anything else that picks rows by their neighbours. */
  public static List<KeyPath> below(SparkPlan node, Expression key) {
    List<KeyPath> paths = new ArrayList<>();
    if (!node.expressions().forall(Expression::deterministic)) {
      return paths;
    } else if (node instanceof BaseJoinExec join) {
      addJoined(join, key, paths);
    } else if (node instanceof UnionExec) {
      for (int side = 0; side < node.children().size(); side++) {
        Seq<Attribute> input = node.children().apply(side).output();
        add(node, side, replace(key, node.output(), input), paths);
      }
    } else if (node instanceof ProjectExec project) {
      add(node, 0, Aliases.inline(key, project.projectList()), paths);
    } else if (node instanceof BaseAggregateExec groups && !(node instanceof MergingSessionsExec)) {
      Expression grouped = Aliases.inline(key, groups.resultExpressions());
      Seq<NamedExpression> keys = groups.groupingExpressions();
      if (grouped
          .references()
          .forall(used -> keys.exists(by -> by.exprId().equals(used.exprId())))) {
        add(node, 0, Aliases.inline(grouped, keys), paths);
      }
    } else if (keepsRowsApart(node, key)) {
      add(node, 0, key, paths);
    }
    return paths;
  }

  private static boolean keepsRowsApart(SparkPlan node, Expression key) {
    if (node instanceof WindowExec window) {
      return window.partitionSpec().exists(by -> isCopy(key, by, window.child()));
    } else if (node instanceof WindowGroupLimitExec window) {
      return window.partitionSpec().exists(by -> isCopy(key, by, window.child()));
    } else if (node instanceof DriverExec) {
      return node.logicalLink().exists(link -> !link.exists(step -> !isRowByRow(step)));
    }
    return node instanceof FilterExec
        || node instanceof SortExec
        || node instanceof TieSortExec
        || node instanceof GenerateExec
        || node instanceof KeyTapExec;
  }

  /** Below a window, Spark often has one column under two names. */
  private static boolean isCopy(Expression key, Expression other, SparkPlan input) {
    return input instanceof ProjectExec project
        ? isSame(
            Aliases.inline(key, project.projectList()),
            Aliases.inline(other, project.projectList()))
        : isSame(key, other);
  }

  private static boolean isRowByRow(LogicalPlan step) {
    return step.children().isEmpty()
        || step instanceof Project
        || step instanceof org.apache.spark.sql.catalyst.plans.logical.Filter;
  }

  private static void addJoined(BaseJoinExec join, Expression key, List<KeyPath> paths) {
    JoinType type = join.joinType();
    int side = key.references().subsetOf(join.left().outputSet()) ? Plans.LEFT : Plans.RIGHT;
    if (!Plans.passesKeys(type, side)) {
      return;
    }
    add((SparkPlan) join, side, key, paths);
    boolean isInner = Plans.dropsUnmatched(type, side);
    List<Expression> own = Plans.keys(join, side);
    for (int i = 0; isInner && i < own.size(); i++) {
      Expression other = column(Plans.keys(join, 1 - side).get(i));
      if (other != null && isSame(key, own.get(i))) {
        paths.add(new KeyPath(1 - side, other, true));
        return;
      }
    }
  }

  static boolean isSame(Expression key, Expression other) {
    Expression column = column(other);
    return column != null && column.semanticEquals(key);
  }

  private static void add(SparkPlan node, int side, Expression key, List<KeyPath> paths) {
    Expression column = column(key);
    if (column != null && column.references().subsetOf(node.children().apply(side).outputSet())) {
      paths.add(new KeyPath(side, column, false));
    }
  }

  private static Expression replace(Expression key, Seq<Attribute> from, Seq<Attribute> to) {
    return key instanceof Attribute
        ? to.apply(from.indexWhere(key::semanticEquals))
        : key.mapChildren(child -> replace(child, from, to));
  }
}
