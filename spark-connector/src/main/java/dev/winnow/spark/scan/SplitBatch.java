package dev.winnow.spark.scan;

import static java.util.Objects.requireNonNull;

import dev.winnow.reader.Split;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.spark.history.Tally;
import dev.winnow.spark.vector.BatchView;
import dev.winnow.spark.vector.SparkValues;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A scan for Spark's own operator, which runs it wherever Winnow's strategy is not asked. */
public record SplitBatch(WinnowScan scan) implements Batch {
  @Override
  public InputPartition[] planInputPartitions() {
    int parallelism = SparkSession.active().sparkContext().defaultParallelism();
    return partitions(scan.plan().splits(parallelism));
  }

  /** Splits in the form that this class's readers take. */
  public static InputPartition[] partitions(List<Split> splits) {
    return splits.stream().map(Part::new).toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Readers(SparkValues.fieldTypes(scan.readSchema()), scan.begin());
  }

  /** For a stream, whose reads of new files are left out of the table's history. */
  public static PartitionReaderFactory streamReaders(WinnowScan scan) {
    return new Readers(SparkValues.fieldTypes(scan.readSchema()), null);
  }

  private record Part(Split split) implements InputPartition {}

  private record Readers(List<DataType> types, @Nullable Tally tally)
      implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return true;
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      throw new UnsupportedOperationException("a Winnow scan is columnar");
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return new Reader(((Part) partition).split(), new BatchView(types), tally);
    }
  }

  private static final class Reader implements PartitionReader<ColumnarBatch> {
    private final ScanCounters counters = new ScanCounters();
    private final long openedAt = System.nanoTime();
    private final @Nullable Tally tally;
    private final BatchReader batches;
    private final BatchView view;
    private @Nullable ColumnarBatch current;
    private long rowCount;
    private boolean isClosed;

    Reader(Split split, BatchView view, @Nullable Tally tally) {
      this.tally = tally;
      this.batches = split.open(counters);
      this.view = view;
    }

    @Override
    public boolean next() {
      var batch = batches.next();
      current = batch == null ? null : view.show(batch.vectors(), batch.size());
      rowCount += batch == null ? 0 : batch.size();
      return current != null;
    }

    @Override
    public ColumnarBatch get() {
      return requireNonNull(current);
    }

    @Override
    public void close() {
      batches.close();
      if (tally != null && !isClosed) {
        tally.add(counters, rowCount, openedAt);
      }
      isClosed = true;
    }
  }
}
