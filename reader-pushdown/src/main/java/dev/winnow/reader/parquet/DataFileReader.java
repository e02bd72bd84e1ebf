package dev.winnow.reader.parquet;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.query.ReadAhead;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One data file, for one thread. It is opened only when something is not in the cache. */
public final class DataFileReader implements AutoCloseable {
  private final FileInput input;
  private @Nullable Footer footer;

  private DataFileReader(FileInput input) {
    this.input = input;
  }

  public static DataFileReader open(Storage storage, StoredFile file) {
    return new DataFileReader(new FileInput(storage, file));
  }

  /**
   * A field found by its id, pruned and widened to the column's type. One that the file lacks reads
   * as its initial default, or null.
   */
  public ColumnReader column(Term.Column column) {
    if (footer == null) {
      footer = Footer.of(input);
    }
    return new ColumnBinder(input, footer).bind(column);
  }

  /** Plans to fetch about so many bytes of these columns, for the rows from one of them on. */
  public ReadAhead planAhead(
      List<ColumnReader> columns, RoaringBitmap rows, int firstRow, long limit) {
    List<LeafReader> leaves = columns.stream().flatMap(column -> column.leaves().stream()).toList();
    return PageSchedule.plan(input, leaves, rows, firstRow, limit);
  }

  public long bytesRead() {
    return input.bytesRead();
  }

  @Override
  public void close() {
    input.close();
  }
}
