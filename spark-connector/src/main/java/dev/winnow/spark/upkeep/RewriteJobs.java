package dev.winnow.spark.upkeep;

import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.spark.write.Jobs;
import dev.winnow.spark.write.LoadJob;
import dev.winnow.spark.write.TaskWorkspace;
import dev.winnow.writer.TableWriter;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.compact.Rewrite;
import dev.winnow.writer.compact.RewriteInput;
import dev.winnow.writer.spill.Workspace;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;

/** Runs a compaction's rewrites as Spark jobs. Rows stay in columns from file to file. */
public final class RewriteJobs implements Compaction.Engine {
  /** Tiny rewrites share a task, which costs more to start than they do. */
  private static final long MIN_TASK_BYTES = 4 << 20;

  private static final int FILE_BYTES = 32 << 10;

  private record Work(int number, RewriteInput input) implements Serializable {}

  private record Result(int number, List<DataFile> files) implements Serializable {}

  @Override
  public int cores() {
    return Jobs.context().defaultParallelism();
  }

  @Override
  public List<List<DataFile>> runEach(TableVersion table, List<Rewrite> rewrites) {
    WritePlan plan = RewriteInput.writePlan(table);
    List<RewriteInput> inputs = RewriteInput.whole(table, rewrites);
    List<List<Work>> tasks = new ArrayList<>();
    long bytes = MIN_TASK_BYTES;
    for (int number : largestFirst(rewrites)) {
      if (bytes >= MIN_TASK_BYTES) {
        tasks.add(new ArrayList<>());
        bytes = 0;
      }
      tasks.get(tasks.size() - 1).add(new Work(number, inputs.get(number)));
      bytes +=
          rewrites.get(number).bytes() + (long) FILE_BYTES * rewrites.get(number).files().size();
    }
    Map<Integer, List<DataFile>> written = new ConcurrentSkipListMap<>();
    try {
      Jobs.run(
          Jobs.<List<Work>>oneEach(tasks),
          new Task(plan),
          results -> results.forEach(result -> written.put(result.number(), result.files())));
    } catch (Exception e) {
      // Spark throws checked exceptions that Java cannot see.
      plan.deleteFilesAfter(e, written.values().stream().flatMap(List::stream).toList());
      throw e;
    }
    return List.copyOf(written.values());
  }

  private static List<Integer> largestFirst(List<Rewrite> rewrites) {
    long[] bytes = rewrites.stream().mapToLong(Rewrite::bytes).toArray();
    return IntStream.range(0, bytes.length)
        .boxed()
        .sorted(Comparator.comparingLong(number -> -bytes[number]))
        .toList();
  }

  @Override
  public List<DataFile> runShared(TableVersion table, Rewrite rewrite) {
    JavaRDD<StructVector> rows =
        Jobs.oneEach(RewriteInput.inParts(table, rewrite, cores())).flatMap(RewriteJobs::read);
    return new LoadJob(RewriteInput.writePlan(table), cores()).run(rows);
  }

  private static Iterator<StructVector> read(RewriteInput input) {
    BatchReader reader = input.open();
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
    return RewriteInput.batches(reader);
  }

  private record Task(WritePlan plan)
      implements SerializableFunction<Iterator<List<Work>>, List<Result>> {
    @Override
    public List<Result> apply(Iterator<List<Work>> works) {
      TaskContext task = TaskContext.get();
      Workspace workspace = new TaskWorkspace(task, false);
      List<Result> results = new ArrayList<>();
      for (Work work : works.next()) {
        TableWriter writer = new TableWriter(plan, workspace);
        task.addTaskFailureListener((TaskFailureListener) (context, error) -> writer.abort());
        read(work.input())
            .forEachRemaining(
                batch -> {
                  task.killTaskIfInterrupted();
                  writer.write(batch);
                });
        results.add(new Result(work.number(), writer.finish()));
      }
      return results;
    }
  }
}
