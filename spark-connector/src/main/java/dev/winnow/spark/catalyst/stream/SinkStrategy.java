package dev.winnow.spark.catalyst.stream;

import dev.winnow.spark.catalyst.Seqs;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import scala.collection.immutable.Seq;

/**
 * Plans {@code writeStream.toTable}. Spark's own operator would hand over rows that nothing has
 * matched with the table's columns, and shuffle them as rows.
 */
public final class SinkStrategy extends SparkStrategy {
  public static final SinkStrategy INSTANCE = new SinkStrategy();

  /** Marks a write as one for this strategy. */
  public static final StreamingWrite MARK = new Mark();

  private SinkStrategy() {}

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof WriteToDataSourceV2 write
        && write.batchWrite() instanceof MicroBatchWrite batch
        && batch.writeSupport() instanceof Mark) {
      // The write gathers each bucket's rows itself.
      LogicalPlan query =
          write.query() instanceof RepartitionByExpression shuffle
              ? shuffle.child()
              : write.query();
      return Seqs.of(List.of(new SinkExec(planLater(query))));
    }
    return Seqs.of(List.of());
  }

  private static final class Mark implements StreamingWrite {
    @Override
    public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
      throw new UnsupportedOperationException(
          "A Winnow table takes micro-batches only; use a trigger other than continuous");
    }

    @Override
    public void commit(long epoch, WriterCommitMessage[] messages) {
      throw new IllegalStateException("No task can have written anything");
    }

    @Override
    public void abort(long epoch, WriterCommitMessage[] messages) {}
  }
}
