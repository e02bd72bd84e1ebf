package dev.winnow.reader.aggregate;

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
  private final Aggregation aggregation;
  private final SliceReader slices;
  private GroupTable table;
  private boolean isDone;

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
    answer.addTo(table);
    return answer.unanswered(scan.candidates().rows());
  }

  @Override
  public @Nullable Batch next() {
    while (!isDone && !table.isFull()) {
      RowBatch rows = slices.next();
      isDone = rows == null;
      if (rows == null) {
        return table.results();
      }
      table.add(rows::values, rows.size(), null);
    }
    if (isDone) {
      return null;
    }
    Batch full = table.results();
    table = new GroupTable(aggregation);
    return full;
  }

  @Override
  public void close() {
    slices.close();
  }
}
