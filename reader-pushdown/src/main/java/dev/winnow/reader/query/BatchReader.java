package dev.winnow.reader.query;

import dev.winnow.format.io.StoredFile;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The result of one split, for one thread. */
public interface BatchReader extends AutoCloseable {
  /** A reader made of its two operations. */
  static BatchReader of(Supplier<@Nullable Batch> next, Runnable close) {
    return new BatchReader() {
      @Override
      public @Nullable Batch next() {
        return next.get();
      }

      @Override
      public void close() {
        close.run();
      }
    };
  }

  /** The next rows, or null at the end. */
  @Nullable Batch next();

  /** The file that held the last batch, or null if batches mix files. */
  default @Nullable StoredFile currentFile() {
    return null;
  }

  @Override
  void close();
}
