package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.advice.ScanUses;
import dev.winnow.spark.catalyst.change.RefusalStrategy;
import dev.winnow.spark.catalyst.join.DimensionFilters;
import dev.winnow.spark.catalyst.join.JoinStrategy;
import dev.winnow.spark.catalyst.stream.SinkStrategy;
import dev.winnow.spark.scan.WinnowScan;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Plans Winnow's scans, with the aggregates and the small results above them. */
public final class ScanStrategy extends SparkStrategy {
  private static final ScanStrategy INSTANCE = new ScanStrategy();

  private ScanStrategy() {}

  /**
   * Adds the strategy to the session that is analysing a query, in time to optimise that query. A
   * session with no Winnow settings at all thus reads as fast as any.
   */
  public static void install() {
    ExperimentalMethods methods = session().experimental();
    synchronized (methods) {
      if (!methods.extraStrategies().contains(INSTANCE)) {
        List<SparkStrategy> strategies = new ArrayList<>(asJava(methods.extraStrategies()));
        strategies.addAll(
            List.of(
                RefusalStrategy.INSTANCE, SinkStrategy.INSTANCE, JoinStrategy.INSTANCE, INSTANCE));
        List<Rule<LogicalPlan>> rules = new ArrayList<>(asJava(methods.extraOptimizations()));
        rules.addAll(
            List.of(DimensionFilters.INSTANCE, ScanUses.INSTANCE, EarlyAggregates.INSTANCE));
        methods.extraOptimizations_$eq(Seqs.of(rules));
        methods.extraStrategies_$eq(Seqs.of(strategies));
      }
    }
  }

  static SparkSession session() {
    return SparkSession.active();
  }

  /** The physical scan of a node that is a Winnow table's, or else null. */
  public static @Nullable WinnowScanExec scanOf(LogicalPlan node) {
    WinnowScan scan = Relations.scanOf(node);
    return scan != null
        ? new WinnowScanExec(node.output(), new ScanSource(scan, null, false))
        : null;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan logical) {
    if (namesFile(logical)) {
      ScanPlace.TASKS.assignAll(logical);
    }
    SparkPlan plan = DriverPlan.plan(logical instanceof ReturnAnswer root ? root.child() : logical);
    if (plan == null && logical instanceof Sort sort) {
      plan = IndexOrder.plan(sort);
    } else if (plan == null) {
      plan = logical instanceof Aggregate aggregate ? aggregated(aggregate) : inTasks(logical);
    }
    return Seqs.of(plan == null ? List.of() : List.of(plan));
  }

  private static @Nullable SparkPlan aggregated(Aggregate aggregate) {
    ScanInput input = ScanInput.of(aggregate);
    AggregatePhases phases =
        input == null ? null : AggregatePhases.of(NarrowSums.of(aggregate, input));
    WinnowScanExec partial = phases == null ? null : phases.pushedDown();
    return phases == null || partial == null ? null : phases.over(partial);
  }

  /** Spark's own strategy would plan a scan together with the projections and filters above it. */
  private @Nullable SparkPlan inTasks(LogicalPlan logical) {
    LogicalPlan input = logical;
    while (input instanceof Project
        || input instanceof org.apache.spark.sql.catalyst.plans.logical.Filter) {
      input = input.children().head();
    }
    WinnowScanExec scan = scanOf(input);
    if (scan == null || logical.children().isEmpty()) {
      return scan;
    }
    return namesFile(logical)
        ? fileByFile(logical)
        : operator(logical, planLater(logical.children().head()));
  }

  private static boolean namesFile(LogicalPlan operator) {
    return operator.expressions().exists(expression -> expression.exists(ScanStrategy::isOfFile));
  }

  private static boolean isOfFile(Expression node) {
    return node instanceof InputFileName
        || node instanceof InputFileBlockStart
        || node instanceof InputFileBlockLength;
  }

  /** A row's file is known only in the task that reads it, and not for the rows of a top-N. */
  private static SparkPlan fileByFile(LogicalPlan logical) {
    WinnowScanExec leaf = scanOf(logical);
    if (leaf == null) {
      return operator(logical, fileByFile(logical.children().head()));
    }
    WinnowScan scan = leaf.source().scan();
    Query unlimited = new Query(scan.query().columns(), scan.query().filter());
    return new WinnowScanExec(
        leaf.output(), new ScanSource(scan.with(unlimited).fromDataFiles(), null, false));
  }

  private static SparkPlan operator(LogicalPlan projectOrFilter, SparkPlan child) {
    return projectOrFilter instanceof Project project
        ? new ProjectExec(project.projectList(), child)
        : new FilterExec(projectOrFilter.expressions().head(), child);
  }
}
