package dev.winnow.spark.catalyst.join;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Drops the rows of a scan's partition whose key the other side of a join did not have there. It
 * may keep any of them.
 *
 * @param column the key's position in the scan's output
 */
public record PartitionKeys(KeyChannel channel, int column) implements Serializable {
  /** Copying the rows that are left costs more than it saves if they are most of them. */
  private static final double MAX_SHARE = 0.75;

  /** The join with a filter from the side that it reads first to the scans of the other. */
  static SparkPlan connect(BaseJoinExec join, int first) {
    SparkPlan node = (SparkPlan) join;
    List<Expression> keys = Plans.keys(join, first);
    for (int i = 0; i < keys.size() && Plans.dropsUnmatched(join.joinType(), 1 - first); i++) {
      Expression sent = KeyPath.column(keys.get(i));
      Expression tested = KeyPath.column(Plans.keys(join, 1 - first).get(i));
      if (sent == null || tested == null || isFloat(sent.dataType())) {
        continue;
      }
      KeyChannel channel = new KeyChannel();
      SparkPlan other = node.children().apply(1 - first);
      SparkPlan filtered = push(other, tested, channel);
      if (!filtered.fastEquals(other)) {
        SparkPlan tap = new KeyTapExec(channel, sent, node.children().apply(first));
        tap.setLogicalLink(node.logicalLink().get());
        return Plans.mapChildren(node, (side, child) -> side == first ? tap : filtered);
      }
    }
    return node;
  }

  private static boolean isFloat(DataType type) {
    return type instanceof FloatType || type instanceof DoubleType;
  }

  /** Stops where rows are combined, since only some of a key's rows may be dropped. */
  private static SparkPlan push(SparkPlan node, Expression key, KeyChannel channel) {
    if (node instanceof WinnowScanExec scan) {
      Term.Column column = new ScanColumns(scan).column(key);
      int position = scan.output().indexWhere(key::semanticEquals);
      return column == null || position < 0 || scan.source().buckets() == null
          ? scan
          : scan.with(
              scan.source().filteredAtRuntime(column).sieved(new PartitionKeys(channel, position)));
    }
    SparkPlan filtered = node;
    if (!(node instanceof BaseAggregateExec
        || node instanceof WindowExec
        || node instanceof WindowGroupLimitExec
        || node instanceof UnionExec)) {
      for (KeyPath path : KeyPath.below(node, key)) {
        if (!Plans.isBroadcast(node, path.side())) {
          SparkPlan child = push(node.children().apply(path.side()), path.key(), channel);
          filtered = Plans.withChild(filtered, path.side(), child);
        }
      }
    }
    return filtered;
  }

  /** What is left of a batch, which may be nothing. */
  public Batch apply(Batch batch, int partition, ScanCounters counters) {
    KeySieve keys = channel.received(partition);
    if (keys == null) {
      return batch;
    }
    int[] rows = new int[batch.size()];
    int count = keys.select(batch.vectors().get(column), rows);
    if (count > MAX_SHARE * batch.size()) {
      return batch;
    }
    counters.droppedRows(Step.Mechanism.RUNTIME.step(), batch.size() - count);
    return new Batch(count, batch.vectors().stream().map(all -> all.take(rows, count)).toList());
  }
}
