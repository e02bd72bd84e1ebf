package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.Estimates;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** A scan of few rows, and the operators above it that the driver can run. */
record DriverPlan(WinnowScanExec scan, List<DriverStep> steps) {
  private static final long MAX_CANDIDATES = 500_000;

  /** A broadcast ends up on the driver in any case, so for one a guess at the rows is enough. */
  private static final long MAX_BROADCAST_ROWS = 32_768;

  /** The whole of a logical plan, or null if any part of it needs Spark's tasks. */
  static @Nullable SparkPlan plan(LogicalPlan logical) {
    DriverPlan plan = isChainOverScan(logical) ? of(logical, Ordering.ALL_ROWS) : null;
    return plan == null
        ? null
        : new DriverExec(
            logical.output(),
            new DriverSteps(plan.steps, logical),
            new WinnowScanExec(plan.scan.output(), plan.scan.source().forDriver()));
  }

  private static boolean isChainOverScan(LogicalPlan logical) {
    LogicalPlan node = logical;
    while (node.children().size() == 1) {
      node = node.children().head();
    }
    return ScanStrategy.scanOf(node) != null && ScanPlace.of(node) != ScanPlace.TASKS;
  }

  /** Only so many of the first rows are needed. */
  private static @Nullable DriverPlan of(LogicalPlan logical, long rows) {
    WinnowScanExec scan = ScanStrategy.scanOf(logical);
    if (scan != null) {
      ScanPlan plan = scan.source().scan().plan();
      boolean isFew = plan.estimates().isTiny() || isWorthGathering(plan);
      boolean isBroadcast =
          ScanPlace.of(logical) == ScanPlace.BROADCAST
              && plan.estimates().isCheap()
              && plan.estimates().rows() <= MAX_BROADCAST_ROWS;
      return isFew || isBroadcast ? new DriverPlan(scan, List.of()) : null;
    } else if (logical instanceof Aggregate aggregate) {
      return aggregated(aggregate);
    }
    WinnowScanExec ordered = logical instanceof Sort sort ? IndexOrder.scan(sort, rows) : null;
    if (ordered != null && ordered.source().scan().plan().estimates().hasSmallResult()) {
      return inOrder(logical.children().head(), ordered);
    }
    DriverStep step = step(logical);
    long needed =
        step instanceof DriverStep.Taking
            ? count(logical)
            : logical instanceof Project ? rows : Ordering.ALL_ROWS;
    DriverPlan below = step == null ? null : of(logical.children().head(), needed);
    return step == null || below == null ? null : below.then(List.of(step));
  }

  /** The projections between a sort and its scan, over a scan that needs no sort. */
  private static DriverPlan inOrder(LogicalPlan node, WinnowScanExec ordered) {
    return node instanceof Project project
        ? inOrder(project.child(), ordered)
            .then(List.of(new DriverStep.Projecting(node.expressions(), project.child().output())))
        : new DriverPlan(ordered, List.of());
  }

  /**
   * Whether one plain job should bring the rows. Each split of a top-N has at least one file, and
   * sends its own top rows; a bare limit is left to Spark, which tries one split first.
   */
  private static boolean isWorthGathering(ScanPlan plan) {
    return plan.estimates().hasSmallResult()
        && (plan.query().order().isEmpty()
            ? !plan.query().hasLimit()
            : plan.estimates().maxRows() * plan.files().size() <= MAX_CANDIDATES);
  }

  private static @Nullable DriverPlan aggregated(Aggregate aggregate) {
    AggregatePhases phases = AggregatePhases.of(aggregate);
    if (phases == null || !phases.isPure()) {
      return null;
    }
    List<DriverStep> steps =
        phases.all().stream().<DriverStep>map(DriverStep.Aggregating::new).toList();
    WinnowScanExec partial = phases.pushedDown();
    if (partial != null && hasFewGroups(partial.source().scan().plan().estimates())) {
      return new DriverPlan(partial, steps.subList(1, steps.size()));
    }
    DriverPlan below = of(aggregate.child(), Ordering.ALL_ROWS);
    return below == null ? null : below.then(steps);
  }

  private static boolean hasFewGroups(Estimates estimates) {
    return estimates.isTiny() || estimates.hasSmallResult();
  }

  private static @Nullable DriverStep step(LogicalPlan node) {
    Seq<Attribute> input = node.children().head().output();
    DriverStep step = null;
    if (node instanceof Project) {
      step = new DriverStep.Projecting(node.expressions(), input);
    } else if (node instanceof Filter filter) {
      step = new DriverStep.Filtering(filter.condition(), input);
    } else if (node instanceof Sort sort) {
      step = new DriverStep.Sorting(sort.order(), input);
    } else if (node instanceof GlobalLimit || node instanceof LocalLimit) {
      step = count(node) < 0 ? null : new DriverStep.Taking(count(node));
    } else if (node instanceof Offset) {
      step = count(node) < 0 ? null : new DriverStep.Skipping(count(node));
    }
    return step != null && node.expressions().forall(BuiltIns::isPure) ? step : null;
  }

  private static int count(LogicalPlan node) {
    return node.expressions().head() instanceof Literal literal
            && literal.value() instanceof Integer count
        ? count
        : -1;
  }

  private DriverPlan then(List<DriverStep> more) {
    List<DriverStep> all = new ArrayList<>(steps);
    int at = all.size();
    DriverStep next = more.get(0);
    // As in Spark, a projection is not computed for the rows that a limit drops: it might fail.
    boolean isLimit = next instanceof DriverStep.Taking || next instanceof DriverStep.Skipping;
    while (isLimit && at > 0 && all.get(at - 1) instanceof DriverStep.Projecting) {
      at--;
    }
    // A LIMIT is two equal steps in Spark's plan.
    if (!(next instanceof DriverStep.Taking && at > 0 && next.equals(all.get(at - 1)))) {
      all.addAll(at, more);
    }
    return new DriverPlan(scan, all);
  }
}
