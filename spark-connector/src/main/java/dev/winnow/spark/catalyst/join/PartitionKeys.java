package dev.winnow.spark.catalyst.join;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.jspecify.annotations.Nullable;

/**
 * Drops the rows of a scan's partition whose key the other side of a join did not have there. It
 * keeps all rows of a key or none, so an aggregate may lie between the scan and the join.
 *
 * @param column the key's position in the scan's output
 */
public record PartitionKeys(KeyChannel channel, int column) implements Serializable {
  /**
   * The join with a filter from the side that it reads first to the scans of the other.
   *
   * @param isReadWhole whether that side is read to its end first; if not, a part of it may be
   */
  static SparkPlan connect(BaseJoinExec join, int first, boolean isReadWhole) {
    SparkPlan node = (SparkPlan) join;
    SparkPlan sender = node.children().apply(first);
    SparkPlan other = node.children().apply(1 - first);
    List<Expression> keys = Plans.keys(join, first);
    for (int i = 0; i < keys.size() && Plans.dropsUnmatched(join.joinType(), 1 - first); i++) {
      Expression sent = KeyPath.column(keys.get(i));
      Expression tested = KeyPath.column(Plans.keys(join, 1 - first).get(i));
      if (sent == null || tested == null) {
        continue;
      }
      KeyChannel channel = isReadWhole ? new KeyChannel() : channelBelow(sender, sent);
      SparkPlan filtered = channel == null ? other : push(other, tested, channel);
      if (channel != null && !filtered.fastEquals(other)) {
        SparkPlan tapped = isReadWhole ? tap(node, new KeyTapExec(channel, sent, sender)) : sender;
        return Plans.mapChildren(node, (side, child) -> side == first ? tapped : filtered);
      }
    }
    return node;
  }

  private static SparkPlan tap(SparkPlan join, KeyTapExec tap) {
    tap.setLogicalLink(join.logicalLink().get());
    return tap;
  }

  /** A channel of a join further down, which carries every value that the key has. */
  private static @Nullable KeyChannel channelBelow(SparkPlan node, Expression key) {
    if (node instanceof KeyTapExec tap && tap.key().semanticEquals(key)) {
      return tap.channel();
    }
    return paths(node, key).stream()
        .flatMap(
            path -> Stream.ofNullable(channelBelow(node.children().apply(path.side()), path.key())))
        .findFirst()
        .orElse(null);
  }

  private static SparkPlan push(SparkPlan node, Expression key, KeyChannel channel) {
    if (node instanceof WinnowScanExec scan) {
      return sieved(scan, key, channel);
    }
    SparkPlan filtered = node;
    for (KeyPath path : paths(node, key)) {
      SparkPlan child = push(node.children().apply(path.side()), path.key(), channel);
      filtered = Plans.withChild(filtered, path.side(), child);
    }
    return filtered;
  }

  /** Those along which rows stay in their partition. */
  private static List<KeyPath> paths(SparkPlan node, Expression key) {
    return KeyPath.below(node, key).stream()
        .filter(path -> !(node instanceof UnionExec || Plans.isBroadcast(node, path.side())))
        .toList();
  }

  /** Only by the distribution key, which has many values and is never a float. */
  private static SparkPlan sieved(WinnowScanExec scan, Expression key, KeyChannel channel) {
    Term.Column column = new ScanColumns(scan).column(key);
    int position = scan.output().indexWhere(key::semanticEquals);
    Buckets buckets = scan.source().buckets();
    if (column == null
        || position < 0
        || buckets == null
        || buckets.key().stream().noneMatch(part -> part.fieldId() == column.fieldId())) {
      return scan;
    }
    return scan.with(
        scan.source().filteredAtRuntime(column).sieved(new PartitionKeys(channel, position)));
  }

  /** Gives what is left of each batch, which is all of it if the keys have not arrived by now. */
  public UnaryOperator<Batch> open(int partition, ScanCounters counters) {
    KeySieve keys = channel.received(partition);
    if (keys == null) {
      return UnaryOperator.identity();
    }
    return batch -> {
      int[] rows = new int[batch.size()];
      int count = keys.select(batch.vectors().get(column), rows);
      counters.droppedRows(Step.Mechanism.RUNTIME.step(), batch.size() - count);
      return count == batch.size()
          ? batch
          : new Batch(count, batch.vectors().stream().map(all -> all.take(rows, count)).toList());
    };
  }
}
