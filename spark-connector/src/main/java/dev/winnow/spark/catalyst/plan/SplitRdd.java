package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.reader.Split;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.vector.BatchView;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.reflect.ClassTag;

/** The batches of a scan, one partition for each split. */
final class SplitRdd extends RDD<ColumnarBatch> {
  private static final long serialVersionUID = 1L;

  private final transient List<Split> splits;
  private final SplitReader reader;

  private record Part(int index, Split split) implements Partition {}

  SplitRdd(SparkContext context, List<Split> splits, SplitReader reader) {
    super(context, Seqs.of(List.of()), ClassTag.apply(ColumnarBatch.class));
    this.splits = splits;
    this.reader = reader;
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, splits.size())
        .mapToObj(index -> new Part(index, splits.get(index)))
        .toArray(Partition[]::new);
  }

  @Override
  public Iterator<ColumnarBatch> compute(Partition partition, TaskContext task) {
    SplitReader.Batches batches = reader.open(((Part) partition).split(), partition.index());
    task.addTaskCompletionListener((TaskCompletionListener) done -> batches.close());
    BatchView view = new BatchView(reader.types());
    return new InterruptibleIterator<>(
        task, batches.map(batch -> view.show(batch.vectors(), batch.size())));
  }

  /**
   * Runs one job, and returns all rows in the order of the splits.
   *
   * @param maxRows at most so many rows come from all the splits together
   * @throws DriverBudget.ExceededException if a split has more than its share of the bytes
   */
  List<InternalRow> gather(double maxBytes, long maxRows) {
    // Splits are even in pages, not in rows, so half of the bytes are shared out by the row.
    double half = maxBytes / 2;
    CopyRows task =
        new CopyRows(
            reader.types(), half / Math.max(1, splits.size()), half / Math.max(1, maxRows));
    List<byte[]> results =
        Arrays.asList((byte[][]) context().runJob(this, task, ClassTag.apply(byte[].class)));
    if (results.contains(null)) {
      throw new DriverBudget.ExceededException();
    }
    List<InternalRow> rows = new ArrayList<>();
    for (byte[] packed : results) {
      for (int at = 0; at < packed.length; ) {
        UnsafeRow row = new UnsafeRow(reader.types().size());
        int size = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN).getInt(at);
        row.pointTo(packed, (long) Platform.BYTE_ARRAY_OFFSET + at + Long.BYTES, size);
        rows.add(row);
        at += Long.BYTES + size;
      }
    }
    return rows;
  }

  /**
   * Packs a split's rows, each after a word with its size, into one plain array, which needs no
   * registration with Kryo. Not a lambda, since Spark parses the bytecode around each lambda that a
   * job is given.
   */
  private record CopyRows(List<DataType> types, double bytesASplit, double bytesARow)
      implements scala.Function2<TaskContext, Iterator<ColumnarBatch>, byte @Nullable []>,
          Serializable {
    @Override
    public byte @Nullable [] apply(TaskContext task, Iterator<ColumnarBatch> batches) {
      UnsafeProjection copier = Interpreted.copier(types);
      ByteSink rows = new ByteSink();
      double bytesLeft = bytesASplit;
      while (batches.hasNext()) {
        ColumnarBatch batch = batches.next();
        for (int row = 0; row < batch.numRows(); row++) {
          UnsafeRow copy = copier.apply(batch.getRow(row));
          bytesLeft += bytesARow - copy.getSizeInBytes() - DriverBudget.ROW_BYTES;
          if (bytesLeft < 0) {
            return null;
          }
          rows.writeInt(copy.getSizeInBytes());
          rows.writeInt(0);
          rows.write(copy.getBytes(), 0, copy.getSizeInBytes());
        }
      }
      return rows.toByteArray();
    }
  }
}
