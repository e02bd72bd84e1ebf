package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.executor.CommitDeniedException;
import org.apache.spark.util.TaskFailureListener;

/**
 * Writes one task's batches as files. An attempt that fails, or that another beats, leaves none.
 */
record WriteTask(WritePlan plan, boolean runsQuery)
    implements SerializableFunction<Iterator<StructVector>, List<DataFile>> {
  /** Runs a task for each partition, and returns all files or deletes them and throws. */
  List<DataFile> runOn(JavaRDD<StructVector> batches) {
    Queue<DataFile> files = new ConcurrentLinkedQueue<>();
    try {
      Jobs.run(batches, this, files::addAll);
      return List.copyOf(files);
    } catch (Exception e) {
      // Spark throws checked exceptions that Java cannot see.
      plan.deleteFilesAfter(e, List.copyOf(files));
      throw e;
    }
  }

  @Override
  public List<DataFile> apply(Iterator<StructVector> batches) {
    TaskContext task = TaskContext.get();
    TableWriter writer = new TableWriter(plan, new TaskWorkspace(task, runsQuery));
    task.addTaskFailureListener((TaskFailureListener) (context, error) -> writer.abort());
    batches.forEachRemaining(writer::write);
    List<DataFile> files = writer.finish();
    if (!SparkEnv.get()
        .outputCommitCoordinator()
        .canCommit(
            task.stageId(), task.stageAttemptNumber(), task.partitionId(), task.attemptNumber())) {
      // Spark does not count this exception as a failure.
      throw ExceptionUtils.asRuntimeException(
          new CommitDeniedException(
              "Another attempt has written these rows, or the job has ended",
              task.stageId(),
              task.partitionId(),
              task.attemptNumber()));
    }
    var metrics = task.taskMetrics().outputMetrics();
    metrics.setRecordsWritten(files.stream().mapToLong(DataFile::recordCount).sum());
    metrics.setBytesWritten(files.stream().mapToLong(DataFile::fileSizeInBytes).sum());
    return files;
  }
}
