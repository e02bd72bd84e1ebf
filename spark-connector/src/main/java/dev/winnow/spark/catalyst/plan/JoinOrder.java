package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.EvenSpread;
import dev.winnow.reader.ScanPlan;
import dev.winnow.spark.catalyst.join.Plans;
import java.util.Map;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Decides whether all parts of a join are likely to fit the driver, and which side leads. */
public final class JoinOrder {
  /** The system property that sets another limit of rows; 0 leaves all joins to Spark's tasks. */
  public static final String ROWS_PROPERTY = "winnow.driver.joinRows";

  /** The driver joins this many rows in about the time of a broadcast and a job. */
  private static final long MAX_ROWS = 65_536;

  /** Each further table doubles the work of trying both orders. */
  static final int MAX_TABLES = 6;

  private final long maxRows = Long.getLong(ROWS_PROPERTY, MAX_ROWS);

  /** A plan with its order settled, and guesses at its rows and at the pages that it reads. */
  private record Guess(SparkPlan plan, double rows, double pages) {}

  private JoinOrder() {}

  /** Null if the join is better left to tasks. */
  static @Nullable SparkPlan of(DriverJoinExec join) {
    Guess guess = new JoinOrder().joined(join, PassedKeys.none());
    return guess == null ? null : guess.plan();
  }

  private @Nullable Guess joined(DriverJoinExec join, PassedKeys<Double> wanted) {
    Guess left = side(join, Plans.LEFT, join.passedTo(Plans.LEFT, wanted));
    Guess right = side(join, Plans.RIGHT, join.passedTo(Plans.RIGHT, wanted));
    int first =
        left != null && (right == null || left.pages() <= right.pages()) ? Plans.LEFT : Plans.RIGHT;
    Guess one = first == Plans.LEFT ? left : right;
    if (one == null) {
      return null;
    }
    DriverJoinExec ordered = join.startingWith(first);
    Guess other = side(join, 1 - first, ordered.passedToSecond(wanted, key -> one.rows()));
    return other == null
        ? null
        : new Guess(
            Plans.withChild(Plans.withChild(ordered, first, one.plan()), 1 - first, other.plan()),
            Math.max(one.rows(), other.rows()),
            one.pages() + other.pages());
  }

  private @Nullable Guess side(DriverJoinExec join, int side, PassedKeys<Double> wanted) {
    DriverExec steps = (DriverExec) join.children().apply(side);
    SparkPlan input = steps.children().head();
    PassedKeys<Double> passed = steps.passedDown(wanted);
    Guess guess =
        input instanceof DriverJoinExec inner
            ? joined(inner, passed)
            : scanned((WinnowScanExec) input, passed);
    return guess == null
        ? null
        : new Guess(Plans.withChild(steps, 0, guess.plan()), guess.rows(), guess.pages());
  }

  private @Nullable Guess scanned(WinnowScanExec scan, PassedKeys<Double> wanted) {
    Map<Term.Column, Double> keys = wanted.of(scan, Math::min);
    ScanPlan plan = scan.source().scan().plan();
    EvenSpread spread = new EvenSpread(plan, keys);
    int splits =
        plan.estimates().isCheap() ? 1 : ScanStrategy.session().leafNodeDefaultParallelism();
    double rows = spread.results(splits);
    if (rows >= maxRows
        || rows * plan.estimates().rowBytes() > SQLConf.get().autoBroadcastJoinThreshold()) {
      return null;
    }
    ScanSource source = scan.source();
    for (Term.Column column : keys.keySet()) {
      source = source.filteredAtRuntime(column);
    }
    return new Guess(
        scan.with(source), spread.results(1), plan.estimates().pages() * spread.keptShare());
  }
}
