package dev.winnow.reader.query;

import dev.winnow.format.io.StoredFile;
import org.jspecify.annotations.Nullable;

/** The result of one split, for one thread. */
public interface BatchReader extends AutoCloseable {
  /** The next rows, or null at the end. */
  @Nullable Batch next();

  /** The file that held the last batch, or null if batches mix files. */
  default @Nullable StoredFile currentFile() {
    return null;
  }

  @Override
  void close();
}
