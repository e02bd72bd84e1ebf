package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import dev.winnow.spark.scan.ScanRun;
import dev.winnow.spark.scan.WinnowScan;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.runtime.BoxedUnit;

/** Runs a query, and tells what was left of each Winnow table after each step of its scan. */
public final class QueryProfile {
  private QueryProfile() {}

  /** One step of one scan. */
  public record Line(String tableName, String step, long files, long rows, String detail) {}

  /** The query's rows are computed and dropped. */
  public static List<Line> of(String query) {
    SparkSession spark = ScanStrategy.session();
    QueryExecution execution =
        spark.sessionState().executePlan(parse(spark, query), CommandExecutionMode.ALL());
    execution.assertAnalyzed();
    SQLExecution.withNewExecutionId(
        execution, Option.apply("profile"), () -> run(execution.executedPlan()));
    List<Line> lines = new ArrayList<>();
    execution.optimizedPlan().foreachWithSubqueries(node -> addLines(node, lines));
    return lines;
  }

  private static LogicalPlan parse(SparkSession spark, String query) {
    try {
      return spark.sessionState().sqlParser().parseQuery(StringUtils.stripEnd(query, "; \t\r\n"));
    } catch (ParseException notAQuery) {
      throw new IllegalArgumentException(
          "profile: query must be a single query, such as a SELECT. " + notAQuery.getMessage(),
          notAQuery);
    }
  }

  /** An outermost limit stops reading early only when rows are collected. */
  private static long run(SparkPlan plan) {
    return plan instanceof DriverExec || plan instanceof CollectLimitExec
        ? plan.executeCollect().length
        : plan.execute().count();
  }

  private static BoxedUnit addLines(LogicalPlan node, List<Line> lines) {
    if (node instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof WinnowScan scan) {
      for (ScanRun run = scan.runs().poll(); run != null; run = scan.runs().poll()) {
        lines.addAll(lines(scan.tableName(), run.plan(), run.counters().get()));
      }
    }
    return BoxedUnit.UNIT;
  }

  private static List<Line> lines(String table, ScanPlan plan, ScanCounters counters) {
    List<Line> lines = new ArrayList<>();
    Amount left = plan.table();
    lines.add(new Line(table, "table", left.files(), left.rows(), size(left)));
    for (Explained step : plan.steps(counters)) {
      left = left.minus(counters.skipped().getOrDefault(step.step(), Amount.NONE));
      lines.add(new Line(table, step.step().label(), left.files(), left.rows(), step.predicate()));
    }
    Amount read = counters.read();
    String form = plan.storageForm() == null ? "" : " from " + plan.storageForm() + " storage";
    lines.add(new Line(table, "read", read.files(), read.rows(), size(read) + form));
    return lines;
  }

  private static String size(Amount amount) {
    return Utils.bytesToString(amount.bytes());
  }
}
