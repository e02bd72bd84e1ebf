package dev.winnow.spark.write;

import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/** A write whose job Spark runs: each task turns the rows that it is given into files. */
final class RowWrite implements BatchWrite {
  private static final long BATCH_BYTES = 2 << 20;

  /** Serialised here, since the session's serializer may not be able to. */
  private static final class Files implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;

    private final byte[] bytes;

    Files(List<DataFile> files) {
      this.bytes = SerializationUtil.serializeToBytes(files);
    }
  }

  private final WritePlan plan;
  private final StructType rowType;
  private final Consumer<List<DataFile>> committer;
  private boolean isCommitting;

  RowWrite(WritePlan plan, StructType rowType, Consumer<List<DataFile>> committer) {
    this.plan = plan;
    this.rowType = rowType;
    this.committer = committer;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    WritePlan taskPlan = plan;
    StructType taskRowType = rowType;
    return (partition, task) -> new TaskWriter(taskPlan, taskRowType);
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    isCommitting = true;
    committer.accept(files(messages));
  }

  /** Once a commit has begun, only it knows whether the files may be deleted. */
  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (!isCommitting) {
      files(messages).forEach(file -> plan.deleteFile(file.location()));
    }
  }

  private static List<DataFile> files(WriterCommitMessage[] messages) {
    return Arrays.stream(messages)
        .filter(Objects::nonNull)
        .map(
            message ->
                SerializationUtil.<List<DataFile>>deserializeFromBytes(((Files) message).bytes))
        .flatMap(List::stream)
        .toList();
  }

  private static final class TaskWriter implements DataWriter<InternalRow> {
    private final WritePlan plan;
    private final StructType rowType;
    private final TableWriter writer;
    private BatchBuilder batch;

    TaskWriter(WritePlan plan, StructType rowType) {
      this.plan = plan;
      this.rowType = rowType;
      this.writer = new TableWriter(plan, new TaskWorkspace(TaskContext.get(), true));
      this.batch = new BatchBuilder(rowType, plan.schema(), BATCH_BYTES, 0);
    }

    @Override
    public void write(InternalRow row) {
      batch.add(row);
      if (batch.isFull()) {
        writer.write(batch.build());
        batch = new BatchBuilder(rowType, plan.schema(), BATCH_BYTES, 0);
      }
    }

    @Override
    public WriterCommitMessage commit() {
      writer.write(batch.build());
      return new Files(writer.finish());
    }

    @Override
    public void abort() {
      writer.abort();
    }

    @Override
    public void close() {}
  }
}
