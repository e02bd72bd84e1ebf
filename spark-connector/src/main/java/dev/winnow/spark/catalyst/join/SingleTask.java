package dev.winnow.spark.catalyst.join;

import dev.winnow.reader.Estimates;
import dev.winnow.spark.catalyst.plan.DriverExec;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;

/**
 * Has one task read a scan of which the join keys left little, which spares the shuffle of an
 * aggregate or sort above. The keys are known when adaptive execution plans the query again.
 */
final class SingleTask {
  /** One task gets through this many rows in about the time that a further stage takes. */
  private static final long MAX_ROWS = 200_000;

  private SingleTask() {}

  static SparkPlan where(SparkPlan node, boolean sparesShuffle) {
    if (node instanceof RuntimeFilterExec filtered) {
      return sparesShuffle && isSmall(filtered)
          ? Plans.inPlaceOf(node, new CoalesceExec(1, node))
          : node;
    }
    boolean isAlone =
        IntStream.range(0, node.children().size())
                .filter(side -> !Plans.isBroadcast(node, side))
                .count()
            == 1;
    return Plans.mapChildren(
        node,
        (side, child) -> {
          boolean needsShuffle =
              node.requiredChildDistribution().apply(side) != UnspecifiedDistribution$.MODULE$;
          boolean spares =
              isAlone && !(node instanceof Exchange) && (sparesShuffle || needsShuffle);
          return Plans.isBroadcast(node, side) || node instanceof DriverExec
              ? child
              : where(child, spares);
        });
  }

  private static boolean isSmall(RuntimeFilterExec filtered) {
    if (filtered.scan().source().buckets() != null || !filtered.hasKeys()) {
      return false;
    }
    Estimates left = filtered.scan().plan(filtered.keys()).estimates();
    return left.isCheap() && left.rows() <= MAX_ROWS;
  }
}
