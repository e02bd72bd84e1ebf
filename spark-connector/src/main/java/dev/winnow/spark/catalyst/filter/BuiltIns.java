package dev.winnow.spark.catalyst.filter;

import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.ObjectType;

/** Tells which expressions may be computed anywhere, for any row and any number of times. */
public final class BuiltIns {
  private BuiltIns() {}

  /** Whether an expression is deterministic, and has no subquery, aggregate or user's code. */
  public static boolean isPure(Expression expression) {
    return expression.deterministic() && !expression.exists(node -> !isBuiltIn(node));
  }

  /** Whether an aggregate's function is built in, and its arguments are pure. */
  public static boolean isPureAggregate(AggregateExpression aggregate) {
    AggregateFunction function = aggregate.aggregateFunction();
    return isOurs(function.getClass())
        && !(function instanceof UserDefinedExpression)
        && function.children().forall(BuiltIns::isPure)
        && aggregate.filter().forall(BuiltIns::isPure);
  }

  private static boolean isBuiltIn(Expression node) {
    if (node instanceof AttributeReference || node instanceof SortOrder) {
      return true;
    } else if (node instanceof StaticInvoke call) {
      return isOurs(call.staticObject());
    } else if (node instanceof ApplyFunctionExpression call) {
      return isOurs(call.function().getClass());
    } else if (node.dataType() instanceof ObjectType object && !isOurs(object.cls())) {
      return false;
    }
    return isOurs(node.getClass())
        && !(node instanceof Unevaluable
            || node instanceof UserDefinedExpression
            || node instanceof PlanExpression
            || node instanceof DynamicPruning
            || node instanceof Generator);
  }

  private static boolean isOurs(Class<?> code) {
    String name = code.getName();
    return name.startsWith("org.apache.spark.sql.catalyst.")
        || name.startsWith("org.apache.spark.unsafe.")
        || name.startsWith("dev.winnow.");
  }
}
