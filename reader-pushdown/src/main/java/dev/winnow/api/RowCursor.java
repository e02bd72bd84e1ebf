package dev.winnow.api;

import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;

/** Hands out the rows of a scan's batches, and closes the scan at its end or on a failure. */
final class RowCursor extends Spliterators.AbstractSpliterator<Row> {
  private final BatchReader batches;
  private final RowShape shape;
  private Batch batch = new Batch(0, List.of());
  private int next;
  private boolean isAtEnd;
  private boolean isClosed;

  RowCursor(BatchReader batches, RowShape shape) {
    super(Long.MAX_VALUE, NONNULL);
    this.batches = batches;
    this.shape = shape;
  }

  @Override
  public boolean tryAdvance(Consumer<? super Row> action) {
    if (isClosed && !isAtEnd) {
      throw new IllegalStateException("The scan was closed before its end; start another");
    }
    try {
      while (!isAtEnd && next == batch.size()) {
        Batch following = batches.next();
        isAtEnd = following == null;
        batch = following == null ? new Batch(0, List.of()) : following;
        next = 0;
      }
      if (isAtEnd) {
        close();
        return false;
      }
      action.accept(shape.row(batch.vectors(), next++));
      return true;
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  void close() {
    if (!isClosed) {
      isClosed = true;
      batches.close();
    }
  }
}
