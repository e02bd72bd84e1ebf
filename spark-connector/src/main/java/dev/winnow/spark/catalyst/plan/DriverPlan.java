package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.Estimates;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.join.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** A scan or a join of few rows, and the operators above it that the driver can run. */
record DriverPlan(SparkPlan input, List<DriverStep> steps) {
  private static final long MAX_CANDIDATES = 500_000;

  /** A broadcast ends up on the driver in any case, so for one a guess at the rows is enough. */
  private static final long MAX_BROADCAST_ROWS = 32_768;

  /** The whole of a logical plan, or null if any part of it needs Spark's tasks. */
  static @Nullable SparkPlan plan(LogicalPlan logical) {
    Seq<LogicalPlan> leaves = logical.collectLeaves();
    boolean isOverScans =
        leaves.size() <= JoinOrder.MAX_TABLES
            && leaves.forall(
                leaf -> Relations.scanOf(leaf) != null && ScanPlace.of(leaf) != ScanPlace.TASKS);
    return isOverScans ? plan(logical, false) : null;
  }

  /** Plans a side of a join whatever its size, which is judged once the join's keys are known. */
  private static @Nullable SparkPlan plan(LogicalPlan logical, boolean isSide) {
    DriverPlan plan = of(logical, Ordering.ALL_ROWS, isSide);
    if (plan == null) {
      return null;
    }
    SparkPlan input =
        plan.input instanceof WinnowScanExec scan
            ? new WinnowScanExec(scan.output(), scan.source().forDriver())
            : plan.input;
    return new DriverExec(logical.output(), new DriverSteps(plan.steps, logical), input);
  }

  /** Only so many of the first rows are needed. */
  private static @Nullable DriverPlan of(LogicalPlan logical, long rows, boolean isSide) {
    WinnowScanExec scan = ScanStrategy.scanOf(logical);
    if (scan != null) {
      return isSide || hasFewRows(scan, ScanPlace.of(logical))
          ? new DriverPlan(scan, List.of())
          : null;
    } else if (logical instanceof Aggregate aggregate) {
      return aggregated(aggregate, isSide);
    } else if (logical instanceof Join join) {
      return joined(join, isSide);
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
    DriverPlan below = step == null ? null : of(logical.children().head(), needed, isSide);
    return step == null || below == null ? null : below.then(List.of(step));
  }

  private static boolean hasFewRows(WinnowScanExec scan, ScanPlace place) {
    ScanPlan plan = scan.source().scan().plan();
    boolean isBroadcast =
        place == ScanPlace.BROADCAST
            && plan.estimates().isCheap()
            && plan.estimates().rows() <= MAX_BROADCAST_ROWS;
    return isBroadcast || plan.estimates().isTiny() || isWorthGathering(plan);
  }

  private static @Nullable DriverPlan joined(Join join, boolean isSide) {
    EquiJoin keys = EquiJoin.of(join);
    SparkPlan left = keys == null ? null : plan(join.left(), true);
    SparkPlan right = left == null ? null : plan(join.right(), true);
    if (keys == null || left == null || right == null) {
      return null;
    }
    DriverJoinExec both =
        new DriverJoinExec(join.output(), keys, Plans.LEFT, Seqs.of(List.of(left, right)));
    SparkPlan ordered = isSide ? both : JoinOrder.of(both);
    return ordered == null ? null : new DriverPlan(ordered, List.of());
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

  private static @Nullable DriverPlan aggregated(Aggregate aggregate, boolean isSide) {
    AggregatePhases phases = AggregatePhases.of(aggregate);
    if (phases == null || !phases.isPure()) {
      return null;
    }
    WinnowScanExec partial = phases.pushedDown();
    if (partial != null && (isSide || hasFewGroups(partial.source().scan().plan().estimates()))) {
      return new DriverPlan(partial, steps(phases.all().subList(1, phases.all().size())));
    }
    DriverPlan below = of(aggregate.child(), Ordering.ALL_ROWS, isSide);
    return below == null ? null : below.then(steps(phases.fewest()));
  }

  private static List<DriverStep> steps(List<BaseAggregateExec> phases) {
    return phases.stream().<DriverStep>map(DriverStep.Aggregating::new).toList();
  }

  private static boolean hasFewGroups(Estimates estimates) {
    return estimates.isTiny() || estimates.hasSmallResult();
  }

  private static @Nullable DriverStep step(LogicalPlan node) {
    if (node.children().size() != 1) {
      return null;
    }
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
    return new DriverPlan(input, all);
  }
}
