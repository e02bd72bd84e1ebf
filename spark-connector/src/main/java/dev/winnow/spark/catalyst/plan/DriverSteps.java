package dev.winnow.spark.catalyst.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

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

  /** Spark's own operators for the same rows, in the same order, from a single task. */
  SparkPlan inOneTask(SparkSession session) {
    return QueryExecution.prepareExecutedPlan(session, coalesced(origin));
  }

  private static LogicalPlan coalesced(LogicalPlan node) {
    if (node.children().nonEmpty()) {
      return node.mapChildren(DriverSteps::coalesced);
    }
    LogicalPlan scan = node.clone();
    ScanPlace.TASKS.assign(scan);
    return new Repartition(1, false, scan);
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
