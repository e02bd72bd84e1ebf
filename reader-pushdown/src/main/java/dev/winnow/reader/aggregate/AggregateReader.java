package dev.winnow.reader.aggregate;

import static java.util.Objects.requireNonNull;

import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.RowBatch;
import dev.winnow.reader.rows.ScanSpec;
import dev.winnow.reader.rows.SliceReader;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Returns the partial aggregates of a split, in several batches if the groups are many. */
public final class AggregateReader implements BatchReader {
  /** A full table with more groups than this has merged too little to repay its cache misses. */
  private static final double MAX_GROUPS_A_ROW = 0.8;

  private final Aggregation aggregation;
  private final SliceReader slices;
  private GroupTable table;
  private boolean isDone;

  /** Whether each batch is handed on at once, which leaves the grouping to the caller. */
  private boolean stepsAside;

  public AggregateReader(
      ScanSpec spec, Aggregation aggregation, List<FileSlice> slices, ScanCounters counters) {
    this.aggregation = aggregation;
    this.table = new GroupTable(aggregation);
    this.slices = new SliceReader(spec, slices, counters, this::answerFromIndexes);
  }

  private RoaringBitmap answerFromIndexes(FileScan scan) {
    IndexAnswer answer =
        new IndexAnswer(
            aggregation,
            scan.indexes(),
            scan.candidates().certain(),
            scan.file().stored().rowCount());
    return answer.addTo(table, scan.candidates().rows());
  }

  @Override
  public @Nullable Batch next() {
    if (isDone) {
      return null;
    }
    long rowsAdded = 0;
    do {
      RowBatch rows = slices.next();
      if (rows == null) {
        isDone = true;
        return table.results();
      }
      table.add(rows::values, rows.size(), null);
      rowsAdded += rows.size();
    } while (!stepsAside && !table.isFull());
    Batch groups = requireNonNull(table.results());
    stepsAside |= groups.size() > MAX_GROUPS_A_ROW * rowsAdded;
    table = new GroupTable(aggregation);
    return groups;
  }

  @Override
  public void close() {
    slices.close();
  }
}
