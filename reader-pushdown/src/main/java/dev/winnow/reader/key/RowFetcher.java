package dev.winnow.reader.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.DataReader;
import dev.winnow.reader.query.ReadAhead;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** Reads some columns of a file at chosen rows, in batches of a bounded size. */
public record RowFetcher(Storage storage, List<Term.Column> columns) {
  private static final int BATCH_ROWS = 1 << 15;

  /** Hands over the positions of each batch, in ascending order, with a vector for each column. */
  public void fetch(StoredFile file, RoaringBitmap rows, BiConsumer<int[], List<Vector>> consumer) {
    fetch(file, null, rows, consumer);
  }

  /** The same for every row, deleted or not. */
  public void fetchAll(StoredFile file, BiConsumer<int[], List<Vector>> consumer) {
    fetch(file, RoaringBitmap.bitmapOfRange(0, file.rowCount()), consumer);
  }

  /** As {@link #fetch}, from the file's row sidecar, if one is given. */
  void fetch(
      StoredFile file,
      @Nullable String rowSidecar,
      RoaringBitmap rows,
      BiConsumer<int[], List<Vector>> consumer) {
    if (rows.isEmpty()) {
      return;
    }
    try (DataReader data = new DataReader(storage, file, rowSidecar)) {
      int fetchedEnd = Storage.isRemote(file.location()) ? 0 : Integer.MAX_VALUE;
      int[] buffer = new int[Math.min(BATCH_ROWS, rows.getCardinality())];
      for (BatchIterator positions = rows.getBatchIterator(); positions.hasNext(); ) {
        int count = positions.nextBatch(buffer);
        for (int start = 0; start < count; ) {
          if (buffer[start] >= fetchedEnd) {
            fetchedEnd =
                data.fetchAhead(columns, rows, buffer[start], ReadAhead.WINDOW, bytes -> true);
          }
          int found = Arrays.binarySearch(buffer, start, count, fetchedEnd);
          int[] batch =
              fitting(data, Arrays.copyOfRange(buffer, start, found >= 0 ? found : -found - 1));
          List<Vector> vectors = new ArrayList<>(columns.size());
          columns.forEach(column -> vectors.add(data.read(column, batch, batch.length)));
          consumer.accept(batch, vectors);
          start += batch.length;
        }
      }
    }
  }

  private int[] fitting(DataReader data, int[] rows) {
    int count = data.fit(columns, rows, rows.length);
    return count == rows.length ? rows : Arrays.copyOf(rows, count);
  }
}
