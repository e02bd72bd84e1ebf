package dev.winnow.spark.catalyst.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.DoNotCleanup$;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The operators of a {@link DriverExec}, from the scan upwards. */
public final class DriverSteps {
  private final List<DriverStep> steps;
  private final LogicalPlan origin;

  DriverSteps(List<DriverStep> steps, LogicalPlan origin) {
    this.steps = steps;
    this.origin = origin;
  }

  List<InternalRow> apply(List<InternalRow> scanned) {
    if (steps.isEmpty()) {
      return scanned;
    }
    return Interpreted.ifFew(
        scanned.size(),
        () -> {
          List<InternalRow> rows = scanned;
          for (DriverStep step : steps) {
            rows = step.apply(rows);
          }
          return rows;
        });
  }

  /** The keys for the steps' output that may also prune their input. */
  <T> PassedKeys<T> passedDown(PassedKeys<T> wanted) {
    PassedKeys<T> passed = wanted;
    for (int i = steps.size() - 1; i >= 0; i--) {
      passed = passed.below(steps.get(i)::source);
    }
    return passed;
  }

  /** The plan that Spark would have made for the same rows, adaptive if the session is. */
  SparkPlan inTasks(SparkSession session) {
    LogicalPlan plan = origin.clone();
    ScanPlace.TASKS.assignAll(plan);
    return new QueryExecution(
        session,
        plan,
        new QueryPlanningTracker(Option.empty()),
        CommandExecutionMode.SKIP(),
        DoNotCleanup$.MODULE$,
        false) {
      @Override
      public LogicalPlan optimizedPlan() {
        return plan;
      }
    }.executedPlan();
  }

  /**
   * Spark's own operators for the same rows, from a single task.
   *
   * @param isShuffled whether other tasks run the scan, and send their rows to that one
   */
  SparkPlan inOneTask(SparkSession session, boolean isShuffled) {
    return QueryExecution.prepareExecutedPlan(session, coalesced(origin, isShuffled));
  }

  private static LogicalPlan coalesced(LogicalPlan node, boolean isShuffled) {
    if (node.children().nonEmpty()) {
      return node.mapChildren(child -> coalesced(child, isShuffled));
    }
    LogicalPlan scan = node.clone();
    ScanPlace.TASKS.assignAll(scan);
    return new Repartition(1, isShuffled, scan);
  }

  List<String> describe() {
    return steps.stream().map(DriverStep::describe).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DriverSteps those && origin.sameResult(those.origin);
  }

  @Override
  public int hashCode() {
    return origin.semanticHash();
  }
}
