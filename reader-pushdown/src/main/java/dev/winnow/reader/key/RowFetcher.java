package dev.winnow.reader.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads some columns of a file at chosen rows, in batches of a bounded size. */
public record RowFetcher(Storage storage, List<Term.Column> columns) {
  private static final int BATCH_ROWS = 1 << 15;

  /** Hands over the positions of each batch, in ascending order, with a vector for each column. */
  public void fetch(StoredFile file, RoaringBitmap rows, BiConsumer<int[], List<Vector>> consumer) {
    if (rows.isEmpty()) {
      return;
    }
    try (DataFileReader data = DataFileReader.open(storage, file)) {
      List<ColumnReader> readers = columns.stream().map(data::column).toList();
      int[] buffer = new int[Math.min(BATCH_ROWS, rows.getCardinality())];
      for (BatchIterator positions = rows.getBatchIterator(); positions.hasNext(); ) {
        int count = positions.nextBatch(buffer);
        for (int start = 0; start < count; ) {
          int[] batch = fitting(readers, Arrays.copyOfRange(buffer, start, count));
          consumer.accept(
              batch, readers.stream().map(reader -> reader.read(batch, batch.length)).toList());
          start += batch.length;
        }
      }
    }
  }

  private static int[] fitting(List<ColumnReader> readers, int[] rows) {
    int count = rows.length;
    for (ColumnReader reader : readers) {
      count = reader.fit(rows, count);
    }
    return count == rows.length ? rows : Arrays.copyOf(rows, count);
  }
}
