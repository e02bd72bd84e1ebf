package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.MergingSessionsExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * An aggregation as Spark plans it, from the partial phase upwards. A scan may take the place of
 * the partial phase; the others stay Spark's, and with them the results' types and errors.
 */
record AggregatePhases(Aggregate logical, List<BaseAggregateExec> all) {
  private static final Set<Class<?>> PLAIN_FUNCTIONS =
      Set.of(Count.class, Sum.class, Average.class, Min.class, Max.class);

  /** Null if the plan has other operators between its phases. */
  static @Nullable AggregatePhases of(Aggregate logical) {
    Seq<SparkPlan> plans =
        ScanStrategy.session().sessionState().planner().Aggregation().apply(logical);
    List<BaseAggregateExec> phases = new ArrayList<>();
    SparkPlan node = plans.isEmpty() ? null : plans.head();
    while (node instanceof BaseAggregateExec phase && !(node instanceof MergingSessionsExec)) {
      phases.add(0, phase);
      node = node.children().head();
    }
    return node instanceof PlanLater && phases.size() > 1
        ? new AggregatePhases(logical, phases)
        : null;
  }

  /** Whether no phase has a subquery, user's code or a key that cannot be sorted. */
  boolean isPure() {
    return all.stream()
        .allMatch(
            phase ->
                phase.groupingExpressions().forall(key -> isSortable((Expression) key))
                    && phase
                        .resultExpressions()
                        .forall(result -> BuiltIns.isPure((Expression) result))
                    && phase.aggregateExpressions().forall(BuiltIns::isPureAggregate));
  }

  private static boolean isSortable(Expression key) {
    return BuiltIns.isPure(key) && RowOrdering.isOrderable(key.dataType());
  }

  /** A scan that returns what the partial phase would, or null if there is none. */
  @Nullable WinnowScanExec pushedDown() {
    ScanInput input = ScanInput.of(logical);
    return input == null ? null : new PartialAggregate(input).replace(all.get(0));
  }

  /** For rows that are all in one place, where one phase can do the work of two. */
  List<BaseAggregateExec> fewest() {
    if (all.size() > 2
        || !all.get(0).aggregateExpressions().forall(AggregatePhases::isSameInOnePhase)) {
      return all;
    }
    BaseAggregateExec partial = all.get(0);
    BaseAggregateExec last = all.get(1);
    Seq<AggregateExpression> calls =
        partial
            .aggregateExpressions()
            .map(
                call ->
                    call.copy(
                        call.aggregateFunction(),
                        Complete$.MODULE$,
                        call.isDistinct(),
                        call.filter(),
                        call.resultId()))
            .toList();
    return List.of(
        new SortAggregateExec(
            Option.empty(),
            false,
            Option.empty(),
            partial.groupingExpressions(),
            calls,
            last.aggregateAttributes(),
            0,
            last.resultExpressions(),
            partial.child()));
  }

  /** Other buffers change on their way between the phases, and with them results and errors. */
  private static boolean isSameInOnePhase(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    return PLAIN_FUNCTIONS.contains(function.getClass())
        && function.aggBufferAttributes().forall(field -> UnsafeRow.isMutable(field.dataType()));
  }

  /** The later phases over the given partial results. */
  SparkPlan over(SparkPlan partial) {
    SparkPlan plan = partial;
    for (BaseAggregateExec phase : all.subList(1, all.size())) {
      plan = ((SparkPlan) phase).withNewChildren(Seqs.of(List.of(plan)));
    }
    return plan;
  }
}
