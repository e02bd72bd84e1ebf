package dev.winnow.spark.catalyst.plan;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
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
