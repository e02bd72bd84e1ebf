package dev.winnow.reader.parquet;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.Fetched;
import dev.winnow.reader.query.ReadAhead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.roaringbitmap.RoaringBitmap;

/** Chooses the pages that several columns need for the same rows, as far as a size allows. */
final class PageSchedule {
  private final LeafReader leaf;
  private final PageTable table;
  private final List<Page> pages = new ArrayList<>();
  private int index;

  /** The first wanted row that no chosen page holds, or -1. */
  private long nextRow;

  private PageSchedule(LeafReader leaf, long firstRow) {
    this.leaf = leaf;
    this.table = leaf.pages();
    this.nextRow = firstRow;
  }

  /** Plans for the rows from one of them on. That one is served whatever its size. */
  static ReadAhead plan(
      FileInput input, List<LeafReader> leaves, RoaringBitmap rows, int firstRow, long limit) {
    input.expectNearEnd(leaves.stream().flatMap(LeafReader::missingPageTables).toList());
    List<PageSchedule> columns =
        leaves.stream().map(leaf -> new PageSchedule(leaf, firstRow)).toList();
    Queue<PageSchedule> behind =
        new PriorityQueue<>(Comparator.comparingLong(column -> column.nextRow));
    behind.addAll(columns);
    long bytes = 0;
    long lastRow = firstRow;
    while (!behind.isEmpty() && (bytes < limit || behind.element().nextRow == lastRow)) {
      PageSchedule column = behind.remove();
      lastRow = column.nextRow;
      bytes += column.advance(rows);
      if (column.nextRow >= 0) {
        behind.add(column);
      }
    }
    List<ByteRange> ranges = new ArrayList<>();
    List<LeafReader> lacking = new ArrayList<>();
    for (PageSchedule column : columns) {
      if (ranges.addAll(column.leaf.rangesToFetch(column.pages))) {
        lacking.add(column.leaf);
      }
    }
    return new ReadAhead(
        Fetched.join(ranges).stream().mapToLong(ByteRange::length).sum(),
        behind.isEmpty() ? Integer.MAX_VALUE : (int) behind.element().nextRow,
        () -> {
          Fetched fetched = input.fetch(ranges);
          lacking.forEach(leaf -> leaf.hold(fetched));
        });
  }

  private long advance(RoaringBitmap rows) {
    index = table.find((int) nextRow, index);
    Page page = table.get(index);
    long lastEnd = pages.isEmpty() ? page.offset() : pages.get(pages.size() - 1).end();
    pages.add(page);
    nextRow = rows.nextValue(page.endRow());
    return ReadAhead.cost(lastEnd, new ByteRange(page.offset(), page.end()));
  }
}
