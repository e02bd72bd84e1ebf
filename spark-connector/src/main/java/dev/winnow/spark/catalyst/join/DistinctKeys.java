package dev.winnow.spark.catalyst.join;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.reader.Estimates;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.plan.ScanSource;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import dev.winnow.spark.scan.WinnowScan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Has a scan return each key once where a join only asks whether the key exists. */
final class DistinctKeys {
  /** Keys that repeat less often than this are quicker to shuffle than to look up. */
  private static final int MIN_REPEATS = 4;

  private DistinctKeys() {}

  /** The join with such a scan on its right, or else the operator as it is. */
  static SparkPlan under(SparkPlan node) {
    if (!(node instanceof SortMergeJoinExec join) || !Plans.onlyTestsLeft(join.joinType())) {
      return node;
    }
    SparkPlan right = distinct(join.right());
    return Plans.withChild(node, Plans.RIGHT, right);
  }

  private static SparkPlan distinct(SparkPlan node) {
    if (node instanceof ProjectExec project
        && project.projectList().forall(column -> ((Expression) column).deterministic())) {
      return Plans.withChild(node, 0, distinct(project.child()));
    }
    return node instanceof WinnowScanExec scan ? distinct(scan) : node;
  }

  private static WinnowScanExec distinct(WinnowScanExec scan) {
    WinnowScan rows = scan.source().scan();
    Query query = rows.query();
    ScanColumns columns = new ScanColumns(scan);
    if (query.aggregation() != null
        || query.hasLimit()
        || query.columns().size() != 1
        || columns.expression(query.columns().get(0)) == null
        || SortableDouble.holds(query.columns().get(0).type())
        || Buckets.of(scan) != null) {
      return scan;
    }
    Estimates estimates = rows.plan().estimates();
    Long keys = estimates.statistics(query.columns().get(0)).distinctCount();
    Query grouped = query.withAggregation(new Aggregation(List.copyOf(query.columns()), List.of()));
    return keys != null && keys * MIN_REPEATS <= estimates.rows()
        ? scan.with(new ScanSource(rows.with(grouped), null, false))
        : scan;
  }
}
