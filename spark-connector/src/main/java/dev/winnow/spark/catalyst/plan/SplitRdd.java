package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.Split;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.vector.BatchView;
import java.io.Serializable;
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
import org.apache.spark.util.TaskCompletionListener;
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

  /** Runs one job, and returns all rows in the order of the splits. */
  List<InternalRow> gather() {
    Object results =
        context().runJob(this, new CopyRows(reader.types()), ClassTag.apply(byte[][].class));
    return Arrays.stream((byte[][][]) results).flatMap(Arrays::stream).map(this::row).toList();
  }

  /** Rows travel as plain arrays, which need no registration with Kryo. */
  private InternalRow row(byte[] bytes) {
    UnsafeRow row = new UnsafeRow(reader.types().size());
    row.pointTo(bytes, bytes.length);
    return row;
  }

  /** Not a lambda, since Spark parses the bytecode around each lambda that a job is given. */
  private record CopyRows(List<DataType> types)
      implements scala.Function2<TaskContext, Iterator<ColumnarBatch>, byte[][]>, Serializable {
    @Override
    public byte[][] apply(TaskContext task, Iterator<ColumnarBatch> batches) {
      UnsafeProjection copier = Interpreted.copier(types);
      List<byte[]> rows = new ArrayList<>();
      while (batches.hasNext()) {
        batches
            .next()
            .rowIterator()
            .forEachRemaining(row -> rows.add(copier.apply(row).copy().getBytes()));
      }
      return rows.toArray(byte[][]::new);
    }
  }
}
