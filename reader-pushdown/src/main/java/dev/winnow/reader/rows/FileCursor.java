package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Steps through some rows of a file, in batches and in the order of their positions. */
public final class FileCursor {
  private final FileColumns columns;
  private final List<Term.Column> inputs;
  private final @Nullable ResidualFilter filter;
  private final @Nullable Lookahead lookahead;
  private final @Nullable DeletedGaps gaps;
  private RowQueue queue;
  private boolean spansGaps;
  private int maxBatchRows = FileScan.BATCH_ROWS;

  /**
   * A cursor before the first of the rows.
   *
   * @param inputs the columns that must fit into one batch
   * @param filter absent if the rows go untested
   * @param gaps those that it may read across
   */
  FileCursor(
      FileColumns columns,
      List<Term.Column> inputs,
      RoaringBitmap rows,
      @Nullable ResidualFilter filter,
      @Nullable Lookahead lookahead,
      @Nullable DeletedGaps gaps) {
    this.columns = columns;
    this.inputs = inputs;
    this.queue = new RowQueue(rows);
    this.filter = filter;
    this.lookahead = lookahead;
    this.gaps = gaps;
  }

  /** Absent if there is nothing to fetch from a remote store. */
  @Nullable Lookahead lookahead() {
    return lookahead;
  }

  /** The next rows, or null at the end. */
  public @Nullable RowBatch next() {
    RowBatch passing = null;
    while (passing == null && !queue.isEmpty()) {
      RowBatch batch = nextCandidates();
      passing = filter == null ? batch : passing(batch, filter);
      if (lookahead != null) {
        lookahead.afterFilter(passing);
      }
    }
    if (passing == null && lookahead != null) {
      // A top-N keeps many files open, which must not each hold their last window.
      columns.close();
    }
    return passing;
  }

  private RowBatch nextCandidates() {
    int[] positions = queue.head();
    int most = Math.min(maxBatchRows, queue.headCount());
    int size =
        columns.fit(
            inputs, positions, lookahead == null ? most : lookahead.beforeBatch(positions, most));
    queue.take(size);
    return new RowBatch(columns, positions, size);
  }

  private @Nullable RowBatch passing(RowBatch batch, ResidualFilter filter) {
    RowBatch passing = tested(batch, filter);
    if (gaps == null) {
      return passing;
    }
    if (spansGaps) {
      return passing == null ? null : gaps.dropFrom(passing);
    }
    if (queue.headCount() == 0 && filter.safelyDropsMost()) {
      spansGaps = true;
      queue = new RowQueue(gaps.spanAfter(batch));
    }
    return passing;
  }

  /**
   * A caller that stops early must not see the error of a later row. So a batch on which an
   * expression fails is gone through again row by row, and only the row at fault throws.
   */
  private @Nullable RowBatch tested(RowBatch batch, ResidualFilter filter) {
    try {
      return filter.apply(batch);
    } catch (Exception e) {
      if (batch.size() == 1 || !filter.mayFail()) {
        throw e;
      }
      maxBatchRows = 1;
      queue.putBack(batch);
      return null;
    }
  }
}
