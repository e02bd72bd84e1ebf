package dev.winnow.reader.query;

import org.jspecify.annotations.Nullable;

/** The result of one split, for one thread. */
public interface BatchReader extends AutoCloseable {
  /** The next rows, or null at the end. */
  @Nullable Batch next();

  @Override
  void close();
}
