package dev.winnow.reader.rows;

import java.util.Arrays;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** The positions that a cursor has yet to read, handed out a batch at a time. */
final class RowQueue {
  private final BatchIterator source;
  private int unread;
  private int[] head = new int[0];
  private int headCount;

  RowQueue(RoaringBitmap rows) {
    source = rows.getBatchIterator();
    unread = rows.getCardinality();
  }

  boolean isEmpty() {
    return headCount == 0 && unread == 0;
  }

  /** The next positions, of which {@link #headCount} are valid. The queue must not be empty. */
  int[] head() {
    while (headCount == 0) {
      head = new int[Math.min(FileScan.BATCH_ROWS, unread)];
      headCount = source.nextBatch(head);
      unread -= headCount;
    }
    return head;
  }

  int headCount() {
    return headCount;
  }

  /** Moves past so many positions of the head, and leaves its array to the batch that has them. */
  void take(int count) {
    head = Arrays.copyOfRange(head, count, headCount);
    headCount -= count;
  }

  /** Undoes the last {@link #take}: the batch's array still holds the whole head. */
  void putBack(RowBatch batch) {
    head = batch.positions();
    headCount += batch.size();
  }
}
