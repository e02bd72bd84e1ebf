package dev.winnow.spark.catalyst.plan;

import static java.util.Objects.requireNonNull;

import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.spark.catalyst.join.PartitionKeys;
import dev.winnow.spark.history.Tally;
import dev.winnow.spark.vector.SparkValues;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/** How the splits of one scan are read, in a task or on the driver. */
record SplitReader(
    List<DataType> types,
    @Nullable AggregateBuffers buffers,
    List<PartitionKeys> sieves,
    ScanMetrics metrics,
    Tally tally)
    implements Serializable {

  /** The batches of a split, in the types of the scan's output. */
  Batches open(Split split, int partition) {
    return new Batches(split, partition);
  }

  /** All of a split's rows. They stay valid. */
  List<InternalRow> rows(Split split) {
    List<InternalRow> rows = new ArrayList<>();
    DriverBudget budget = new DriverBudget();
    try (Batches batches = open(split, 0)) {
      while (batches.hasNext()) {
        Batch batch = batches.next();
        budget.spend(batch);
        for (int row = 0; row < batch.size(); row++) {
          rows.add(SparkValues.row(batch.vectors(), row, types));
        }
      }
    }
    return rows;
  }

  /** Adds to the metrics when it is closed. */
  final class Batches extends AbstractIterator<Batch> implements AutoCloseable {
    private final ScanCounters counters = new ScanCounters();
    private final long openedAt = System.nanoTime();
    private final BatchReader reader;
    private final int partition;
    private @Nullable List<UnaryOperator<Batch>> filters;
    private @Nullable Batch pending;
    private boolean isClosed;
    private long rowCount;

    private Batches(Split split, int partition) {
      this.partition = partition;
      this.reader = split.open(counters);
    }

    @Override
    public boolean hasNext() {
      while (pending == null && !isClosed) {
        Batch batch = reader.next();
        if (batch == null) {
          close();
        } else {
          pending = sieved(batch);
        }
      }
      return pending != null;
    }

    private @Nullable Batch sieved(Batch batch) {
      if (filters == null) {
        filters = sieves.stream().map(sieve -> sieve.open(partition, counters)).toList();
      }
      Batch left = batch;
      for (UnaryOperator<Batch> filter : filters) {
        left = filter.apply(left);
      }
      return left.size() > 0 ? left : null;
    }

    @Override
    public Batch next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      Batch batch = requireNonNull(pending);
      pending = null;
      rowCount += batch.size();
      StoredFile file = reader.currentFile();
      if (file != null && TaskContext.get() != null) {
        InputFileBlockHolder.set(file.location(), 0, file.size());
      }
      return buffers == null ? batch : buffers.of(batch);
    }

    @Override
    public void close() {
      if (!isClosed) {
        isClosed = true;
        reader.close();
        metrics.add(counters, rowCount);
        tally.add(counters, rowCount, openedAt);
        TaskContext task = TaskContext.get();
        if (task != null) {
          task.taskMetrics().inputMetrics().incBytesRead(counters.read().bytes());
          task.taskMetrics().inputMetrics().incRecordsRead(rowCount);
        }
      }
    }
  }
}
