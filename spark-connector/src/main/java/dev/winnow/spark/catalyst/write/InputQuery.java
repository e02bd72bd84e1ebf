package dev.winnow.spark.catalyst.write;

import dev.winnow.spark.catalyst.filter.BuiltIns;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** The query whose rows are written. */
public final class InputQuery {
  private static final double TRIVIAL_BYTES = 256 << 10;

  private final QueryExecution execution;

  public InputQuery(Dataset<Row> rows) {
    this.execution = rows.queryExecution();
  }

  /** Runs a body on the rows as a SQL execution, which the UI, listeners and observations see. */
  public <T> T run(Function<JavaRDD<InternalRow>, T> body) {
    return asExecution(() -> body.apply(execution.toRdd().toJavaRDD()));
  }

  /** Likewise, but a query that only turns a scan's columns into rows gives those columns. */
  public <T> T run(
      Function<JavaRDD<InternalRow>, T> onRows, Function<JavaRDD<ColumnarBatch>, T> onColumns) {
    SparkPlan scan = columnarInput(execution.executedPlan());
    return scan == null
        ? run(onRows)
        : asExecution(() -> onColumns.apply(scan.executeColumnar().toJavaRDD()));
  }

  private <T> T asExecution(Supplier<T> work) {
    return SQLExecution.withNewExecutionId(execution, Option.apply("write"), work::get);
  }

  private static @Nullable SparkPlan columnarInput(SparkPlan plan) {
    if (plan instanceof ColumnarToRowExec rows) {
      return rows.child();
    }
    boolean changesNothing =
        plan instanceof WholeStageCodegenExec
            || (plan instanceof ProjectExec project && onlyRenames(project));
    return changesNothing ? columnarInput(plan.children().head()) : null;
  }

  private static boolean onlyRenames(ProjectExec project) {
    return project
        .projectList()
        .corresponds(
            project.child().output(),
            (named, input) ->
                input.semanticEquals(
                    named instanceof Alias alias ? alias.child() : (Expression) named));
  }

  /** Whether the query only applies built-in functions to a few literal or generated rows. */
  public boolean isTrivial() {
    return sourceBytes(execution.optimizedPlan()) <= TRIVIAL_BYTES;
  }

  private static double sourceBytes(LogicalPlan plan) {
    if (plan instanceof LocalRelation || plan instanceof Range || plan instanceof OneRowRelation) {
      return plan.stats().sizeInBytes().toDouble();
    }
    boolean isSimple = plan instanceof Project || plan instanceof Filter || plan instanceof Union;
    if (!isSimple || !plan.expressions().forall(BuiltIns::isPure)) {
      return Double.POSITIVE_INFINITY;
    }
    return plan.children().foldLeft(0.0, (bytes, child) -> bytes + sourceBytes(child));
  }
}
