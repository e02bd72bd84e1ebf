package dev.winnow.writer.history;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a query does with the rows of one scan. Columns are field ids.
 *
 * @param groups the keys of each GROUP BY, DISTINCT or window
 * @param onlyCounts whether the rows go into nothing but counts, minima and maxima
 */
public record ScanUse(
    List<Join> joins, List<List<Integer>> groups, List<Order> order, boolean onlyCounts) {
  public static final ScanUse NONE = new ScanUse(List.of(), List.of(), List.of(), false);

  /**
   * An equality join on some of the scan's columns.
   *
   * @param otherRows about how many rows the other side has
   * @param isShuffled false if one side is so small that it is sent to all tasks instead
   * @param otherBuckets the other side's bucket count if that is distributed by its keys, else 0
   */
  public record Join(List<Integer> columns, long otherRows, boolean isShuffled, int otherBuckets) {
    public Join {
      columns = List.copyOf(columns);
    }
  }

  /** One column of an ORDER BY. */
  public record Order(int column, boolean descending) {}

  public ScanUse {
    joins = List.copyOf(joins);
    groups = groups.stream().map(List::copyOf).toList();
    order = List.copyOf(order);
  }

  public Stream<Integer> joinColumns() {
    return joins.stream().flatMap(join -> join.columns().stream()).distinct();
  }

  public Stream<Integer> groupColumns() {
    return groups.stream().flatMap(List::stream).distinct();
  }

  /** Every column that is joined, grouped or ordered by. */
  public Stream<Integer> columns() {
    return Stream.of(joinColumns(), groupColumns(), order.stream().map(Order::column))
        .flatMap(ids -> ids)
        .distinct();
  }
}
