package dev.winnow.reader.top;

import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.RowBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The best rows met so far, by their keys and where they are. */
final class Leaders {
  record Leader(List<@Nullable Value> keys, FileScan file, int position) {}

  private final List<SortKey> keys;
  private final List<KeyOrder> orders;
  private final int wanted;
  private final Comparator<Leader> bestFirst = this::compare;
  private final PriorityQueue<Leader> worstOnTop = new PriorityQueue<>(bestFirst.reversed());
  private ValueSet contenders;

  Leaders(List<SortKey> keys, int wanted) {
    this.keys = keys;
    this.orders = keys.stream().map(KeyOrder::new).toList();
    this.wanted = wanted;
    this.contenders = ValueSet.notNull(ValueKind.of(keys.get(0).column().type())).withNull(true);
  }

  /** The values of the first key with which a row could still join the leaders. */
  ValueSet contenders() {
    return contenders;
  }

  void offer(RowBatch batch, FileScan file) {
    RowBatch rows = batch.where(contenders.test(batch.values(keys.get(0).column())), true);
    if (rows == null) {
      return;
    }
    List<Vector> values = rows.values(keys.stream().map(SortKey::column).toList());
    for (int row = 0; row < rows.size(); row++) {
      List<@Nullable Value> rowKeys = new ArrayList<>(values.size());
      for (Vector key : values) {
        rowKeys.add(key.value(row));
      }
      Leader candidate = new Leader(rowKeys, file, rows.positions()[row]);
      if (worstOnTop.size() < wanted) {
        worstOnTop.add(candidate);
      } else if (compare(candidate, worstOnTop.element()) < 0) {
        worstOnTop.remove();
        worstOnTop.add(candidate);
      }
    }
    if (worstOnTop.size() == wanted) {
      // A tie on the only key wins nothing; with more keys, they decide it.
      contenders = orders.get(0).betterThan(worstOnTop.element().keys().get(0), keys.size() > 1);
    }
  }

  List<Leader> inOrder() {
    return worstOnTop.stream().sorted(bestFirst).toList();
  }

  private int compare(Leader left, Leader right) {
    int order = 0;
    for (int key = 0; order == 0 && key < orders.size(); key++) {
      order = orders.get(key).compare(left.keys().get(key), right.keys().get(key));
    }
    return order;
  }
}
