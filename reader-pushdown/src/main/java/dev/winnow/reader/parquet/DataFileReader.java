package dev.winnow.reader.parquet;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import org.jspecify.annotations.Nullable;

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

  public long bytesRead() {
    return input.bytesRead();
  }

  @Override
  public void close() {
    input.close();
  }
}
