package dev.winnow.spark.catalyst.advice;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.writer.history.ScanUse;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.internal.SQLConf;

/**
 * One input of an equality join.
 *
 * @param buckets their number if its rows lie in buckets of the join's keys, else 0
 */
record JoinSide(LogicalPlan plan, int buckets) {
  /** Two sides that are closer in size will both be too large to broadcast once they grow. */
  private static final int FAR_SMALLER = 8;

  private static final int TYPICAL_ROW_BYTES = 32;

  /** The join as a scan below this side sees it; none if no key is among its columns. */
  Optional<ScanUse.Join> joinedTo(JoinSide other, List<Integer> columns) {
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    boolean isShuffled = !isBroadcastTo(other) && !other.isBroadcastTo(this);
    return Optional.of(new ScanUse.Join(columns, rows(other.plan), isShuffled, other.buckets));
  }

  /** Spark takes a join for as large as the product of its sides, until it has run. */
  private boolean isBroadcastTo(JoinSide other) {
    long threshold = SQLConf.get().autoBroadcastJoinThreshold();
    long rows = rows(plan);
    double bytes =
        Math.min(plan.stats().sizeInBytes().doubleValue(), (double) rows * TYPICAL_ROW_BYTES);
    return bytes <= threshold && rows <= rows(other.plan) / FAR_SMALLER;
  }

  /** Those of its largest input, as for a join along foreign keys. */
  private static long rows(LogicalPlan node) {
    if (node.children().nonEmpty()) {
      long rows = asJava(node.children()).stream().mapToLong(JoinSide::rows).max().orElseThrow();
      return node.maxRows().isDefined() ? Math.min(rows, (Long) node.maxRows().get()) : rows;
    }
    Statistics known = node.stats();
    return (long)
        (known.rowCount().isDefined()
            ? known.rowCount().get().doubleValue()
            : Math.min(Integer.MAX_VALUE, known.sizeInBytes().doubleValue() / TYPICAL_ROW_BYTES));
  }
}
