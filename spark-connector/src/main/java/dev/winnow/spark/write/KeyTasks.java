package dev.winnow.spark.write;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.writer.key.DuplicateKeyException;
import dev.winnow.writer.key.KeyCheck;
import dev.winnow.writer.key.Outcome;
import dev.winnow.writer.spill.Workspace;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Runs the key checks of a commit: here if they are small, and else as a Spark job. */
public final class KeyTasks {
  /** About what one core does in the time that Spark takes to start a job. */
  private static final long MAX_DRIVER_COST = 1 << 20;

  private static final SparkWorkspace DRIVER = bytes -> Math.min(bytes, 96 << 20);

  private static final int MAX_LOCAL_FILES = 8192;
  private static final int MAX_REMOTE_FILES = 64;
  private static final int TASKS_A_CORE = 4;

  /** A duplicate comes back as a result, so that Spark neither retries the task nor wraps it. */
  private record Result(List<Outcome> outcomes, @Nullable DuplicateKeyException duplicate)
      implements Serializable {}

  private KeyTasks() {}

  public static KeyCheck.Engine of(StoredTable table) {
    int maxFiles = Storage.localPath(table.location()) != null ? MAX_LOCAL_FILES : MAX_REMOTE_FILES;
    return checks ->
        checks.stream().mapToLong(KeyCheck::cost).sum() <= MAX_DRIVER_COST
                && checks.stream().mapToLong(KeyCheck::fileCount).sum() <= maxFiles
            ? checks.stream().map(check -> check.run(DRIVER)).toList()
            : inTasks(checks);
  }

  private static List<Outcome> inTasks(List<KeyCheck> checks) {
    int tasks = TASKS_A_CORE * Jobs.context().defaultParallelism();
    List<Result> results = new ArrayList<>();
    Jobs.run(Jobs.spread(checks, tasks), KeyTasks::run, results::add);
    List<Outcome> outcomes = new ArrayList<>();
    for (Result result : results) {
      if (result.duplicate() != null) {
        throw result.duplicate();
      }
      outcomes.addAll(result.outcomes());
    }
    return outcomes;
  }

  private static Result run(Iterator<KeyCheck> checks) {
    Workspace workspace = new TaskWorkspace(TaskContext.get(), false);
    List<Outcome> outcomes = new ArrayList<>();
    try {
      checks.forEachRemaining(check -> outcomes.add(check.run(workspace)));
      return new Result(outcomes, null);
    } catch (DuplicateKeyException e) {
      return new Result(List.of(), e);
    }
  }
}
