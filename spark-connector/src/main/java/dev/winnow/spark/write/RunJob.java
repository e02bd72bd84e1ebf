package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.spark.catalyst.write.BlockShuffle;
import dev.winnow.writer.cut.KeyRanges;
import dev.winnow.writer.sorted.RunEngine;
import dev.winnow.writer.sorted.RunInput;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.spark.api.java.JavaRDD;

/** Builds a run of a sorted index as Spark jobs: a sample of its keys, then a shuffle by range. */
public final class RunJob implements RunEngine {
  public static final RunEngine ENGINE = new RunJob();

  /** Less than this is surveyed in the time that Spark takes to start a job. */
  private static final long MAX_DRIVER_ROWS = 100_000;

  private static final int MAX_DRIVER_FILES = 16;
  private static final int TASKS_A_CORE = 2;

  /** One task writes this much sooner than a shuffle would share it out. */
  private static final long MIN_RANGE_BYTES = 16 << 20;

  private static final long MAX_RANGE_BYTES = 128 << 20;

  private RunJob() {}

  @Override
  public List<RunInput.Survey> survey(RunInput input) {
    List<Integer> files = IntStream.range(0, input.sources().size()).boxed().toList();
    if (input.rows() <= MAX_DRIVER_ROWS && files.size() <= MAX_DRIVER_FILES) {
      return List.of(input.survey(files.iterator()));
    }
    List<RunInput.Survey> surveys = new ArrayList<>();
    Jobs.run(
        Jobs.spread(files, TASKS_A_CORE * Jobs.context().defaultParallelism()),
        input::survey,
        surveys::add);
    return surveys;
  }

  @Override
  public List<DataFile> write(RunInput input, List<Integer> files, List<RunInput.Survey> surveys) {
    long bytes = surveys.stream().mapToLong(RunInput.Survey::bytes).sum();
    int tasks =
        (int)
            Math.max(
                Math.min(Jobs.context().defaultParallelism(), bytes / MIN_RANGE_BYTES),
                bytes / MAX_RANGE_BYTES + 1);
    JavaRDD<StructVector> entries = Jobs.spread(files, tasks).flatMap(input::entries);
    if (tasks == 1) {
      return new WriteTask(input.plan(), false).runOn(entries);
    }
    KeyRanges ranges =
        new KeyRanges(
            input.plan().keys(), surveys.stream().map(RunInput.Survey::sample).toList(), tasks);
    BlockShuffle shuffle = new BlockShuffle(entries, ranges::split, ranges.count());
    try {
      return new WriteTask(input.plan(), false).runOn(shuffle.readEach());
    } finally {
      shuffle.close();
    }
  }
}
