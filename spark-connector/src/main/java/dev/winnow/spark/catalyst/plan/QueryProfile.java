package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.scan.ScanRun;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.whynot.Reason;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.runtime.BoxedUnit;

/** Runs a query, and tells what was left of each Winnow table after each step of its scan. */
public final class QueryProfile {
  private static final String WHY_NOT = "Why Not: ";

  private final String catalog;
  private final Set<String> typedNullTests = new HashSet<>();
  private final List<Line> lines = new ArrayList<>();

  private QueryProfile(String catalog) {
    this.catalog = catalog;
  }

  /** One step of one scan. */
  public record Line(String tableName, String step, long files, long rows, String detail) {}

  /** The query's rows are computed and dropped. Remedies name paths through the given catalog. */
  public static List<Line> of(String query, String catalog) {
    SparkSession spark = ScanStrategy.session();
    QueryExecution execution =
        spark.sessionState().executePlan(parse(spark, query), CommandExecutionMode.ALL());
    execution.assertAnalyzed();
    SQLExecution.withNewExecutionId(
        execution, Option.apply("profile"), () -> run(execution.executedPlan()));
    QueryProfile profile = new QueryProfile(catalog);
    execution.analyzed().foreachWithSubqueries(profile::noteNullTests);
    profile.addLines(execution.optimizedPlan(), List.of());
    return profile.lines;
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
    if (plan instanceof DriverExec driver) {
      return driver.run(rows -> (long) rows.length, QueryProfile::run);
    }
    return plan instanceof CollectLimitExec ? plan.executeCollect().length : plan.execute().count();
  }

  /** Is given the tests that Spark applies right above the node. */
  private void addLines(LogicalPlan node, List<Expression> kept) {
    WinnowScan scan = Relations.scanOf(node);
    if (scan != null) {
      for (ScanRun run = scan.runs().poll(); run != null; run = scan.runs().poll()) {
        Map<String, Reason> idle =
            new IdleFilters(scan, run.plan().query().withFilter(scan.query().filter()), catalog)
                .find(
                    kept,
                    test -> typedNullTests.contains(Terms.describe(test).toLowerCase(Locale.ROOT)));
        addLines(scan.tableName(), run.plan(), run.counters().get(), idle);
      }
    }
    asJava(node.subqueries()).forEach(subquery -> addLines(subquery, List.of()));
    List<Expression> tests =
        new ArrayList<>(node instanceof Project || node instanceof Filter ? kept : List.of());
    if (node instanceof Filter filter) {
      tests.addAll(FilterTranslator.conjuncts(filter.condition()));
    }
    asJava(node.children()).forEach(child -> addLines(child, tests));
  }

  private BoxedUnit noteNullTests(LogicalPlan node) {
    for (Expression expression : asJava(node.expressions())) {
      asJava(expression.map(part -> part)).stream()
          .filter(IsNotNull.class::isInstance)
          .forEach(test -> typedNullTests.add(Terms.describe(test).toLowerCase(Locale.ROOT)));
    }
    return BoxedUnit.UNIT;
  }

  private void addLines(
      String table, ScanPlan plan, ScanCounters counters, Map<String, Reason> idle) {
    Amount left = plan.table();
    lines.add(new Line(table, "table", left.files(), left.rows(), size(left)));
    for (Explained step : plan.steps(counters)) {
      left = left.minus(counters.skipped().getOrDefault(step.step(), Amount.NONE));
      lines.add(new Line(table, step.step().label(), left.files(), left.rows(), step.predicate()));
    }
    // Before the last step and with the same figures, so that the others keep their meaning.
    for (Map.Entry<String, Reason> filter : idle.entrySet()) {
      lines.add(
          new Line(
              table,
              WHY_NOT + filter.getKey(),
              left.files(),
              left.rows(),
              filter.getValue().text()));
    }
    Amount read = counters.read();
    String form = plan.storageForm() == null ? "" : " from " + plan.storageForm() + " storage";
    lines.add(new Line(table, "read", read.files(), read.rows(), size(read) + form));
  }

  private static String size(Amount amount) {
    return Utils.bytesToString(amount.bytes());
  }
}
