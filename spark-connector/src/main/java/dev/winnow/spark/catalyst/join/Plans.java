package dev.winnow.spark.catalyst.join;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;

/** Reads and rebuilds Spark's physical operators. */
public final class Plans {
  public static final int LEFT = 0;
  public static final int RIGHT = 1;

  private Plans() {}

  /** Replaces each child, which is given with its position. */
  static SparkPlan mapChildren(SparkPlan node, BiFunction<Integer, SparkPlan, SparkPlan> change) {
    List<SparkPlan> children = new ArrayList<>();
    for (SparkPlan child : asJava(node.children())) {
      children.add(change.apply(children.size(), child));
    }
    return node.withNewChildren(Seqs.of(children));
  }

  public static SparkPlan withChild(SparkPlan node, int position, SparkPlan replacement) {
    return mapChildren(node, (side, child) -> side == position ? replacement : child);
  }

  /** Adaptive execution finds an operator's logical plan through its tags. */
  static <T extends SparkPlan> T inPlaceOf(SparkPlan old, T replacement) {
    replacement.copyTagsFrom(old);
    return replacement;
  }

  static boolean isBroadcast(SparkPlan node, int side) {
    return node.requiredChildDistribution().apply(side) instanceof BroadcastDistribution;
  }

  static List<Expression> keys(BaseJoinExec join, int side) {
    return asJava(side == LEFT ? join.leftKeys() : join.rightKeys());
  }

  static int buildSide(HashJoin join) {
    return join.buildSide() == BuildLeft$.MODULE$ ? LEFT : RIGHT;
  }

  /** Whether the query names a strategy for the join. */
  static boolean isHinted(SparkPlan join) {
    return !join.logicalLink().exists(link -> link instanceof Join plain && plain.hint().isEmpty());
  }

  /** Whether a join returns some of its left rows, each at most once. */
  public static boolean onlyTestsLeft(JoinType type) {
    return type == LeftSemi$.MODULE$ || type == LeftAnti$.MODULE$ || type instanceof ExistenceJoin;
  }

  /**
   * Whether a filter on a join's output may run on one of its sides instead. Where the other side
   * is kept with nulls for this one, dropping rows here would add some.
   */
  public static boolean passesKeys(JoinType type, int side) {
    return dropsUnmatched(type, 1 - side) && (side == LEFT || !onlyTestsLeft(type));
  }

  /** Whether a join returns nothing for the rows of one side that match no row of the other. */
  public static boolean dropsUnmatched(JoinType type, int side) {
    if (type instanceof InnerLike || type == LeftSemi$.MODULE$) {
      return true;
    }
    return type != FullOuter$.MODULE$ && (side == LEFT) == (type == RightOuter$.MODULE$);
  }
}
