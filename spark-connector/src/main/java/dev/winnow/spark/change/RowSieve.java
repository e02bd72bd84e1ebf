package dev.winnow.spark.change;

import java.io.Serializable;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.CollectionAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Parts a statement's rows in one pass: the new rows flow on to the writer, and the addresses of
 * the old ones go to the driver. Each row ends in its {@link Action} and its address.
 */
final class RowSieve {
  private record Share(int partition, TouchedRows rows) implements Serializable {}

  private final TouchedRows touched = new TouchedRows();
  private final Set<Integer> finished = new HashSet<>();
  private final JavaRDD<InternalRow> newRows;
  private final boolean allowsRepeats;

  /** Joins shares as they come, and only one of a partition, since Spark may run a task again. */
  private final class Shares extends CollectionAccumulator<Share> {
    private static final long serialVersionUID = 1L;

    @Override
    public void merge(AccumulatorV2<Share, List<Share>> task) {
      task.value().forEach(RowSieve.this::add);
    }
  }

  RowSieve(JavaRDD<InternalRow> rows, int width, boolean allowsRepeats) {
    Shares shares = new Shares();
    rows.context().register(shares);
    this.allowsRepeats = allowsRepeats;
    this.newRows = rows.mapPartitionsWithIndex(new Task(shares, width, allowsRepeats), false);
  }

  JavaRDD<InternalRow> newRows() {
    return newRows;
  }

  private synchronized void add(Share share) {
    if (finished.add(share.partition())) {
      touched.addAll(share.rows());
    }
  }

  /** Is known once a job has consumed {@link #newRows}. */
  synchronized TouchedRows oldRows() {
    // Spark only logs a failure to update an accumulator.
    if (finished.size() != newRows.getNumPartitions()) {
      throw new IllegalStateException(
          "A task did not report its rows, so nothing was committed; run the statement again");
    }
    if (!allowsRepeats && touched.hasRepeats()) {
      throw QueryExecutionErrors.mergeCardinalityViolationError();
    }
    return touched;
  }

  private record Task(CollectionAccumulator<Share> shares, int width, boolean allowsRepeats)
      implements Function2<Integer, Iterator<InternalRow>, Iterator<InternalRow>> {
    @Override
    public Iterator<InternalRow> call(Integer partition, Iterator<InternalRow> rows) {
      TouchedRows touched = new TouchedRows();
      return new Iterator<>() {
        private @Nullable InternalRow pending;
        private boolean isReported;

        @Override
        public boolean hasNext() {
          while (pending == null && rows.hasNext()) {
            pending = sift(rows.next(), touched);
          }
          if (pending == null && !isReported) {
            isReported = true;
            shares.add(new Share(partition, touched));
          }
          return pending != null;
        }

        @Override
        public InternalRow next() {
          InternalRow row = hasNext() ? pending : null;
          if (row == null) {
            throw new NoSuchElementException();
          }
          pending = null;
          return row;
        }
      };
    }

    /** Notes the old row, if any, and gives the new one, if any. */
    private @Nullable InternalRow sift(InternalRow row, TouchedRows touched) {
      Action action = Action.of(row.getInt(width - 2));
      if (action.namesOldRow() && !touched.add(row.getLong(width - 1), action) && !allowsRepeats) {
        throw QueryExecutionErrors.mergeCardinalityViolationError();
      }
      return action.addsRow() ? row : null;
    }
  }
}
