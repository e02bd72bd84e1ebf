package dev.winnow.spark.write;

import dev.winnow.writer.spill.Workspace;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.TempShuffleBlockId;

/**
 * A task's share of the heap and of Spark's local directories. The memory is taken from Spark's
 * manager, so that cached data and other operators make room for it or limit it.
 */
final class TaskWorkspace extends MemoryConsumer implements Workspace {
  /** Of the heap, for all tasks of a JVM together. */
  private static final double HEAP_SHARE = 0.45;

  /** Of Spark's share, in a task whose query's operators may ask for theirs later. */
  private static final double SHARE_BESIDE_QUERY = 0.4;

  private static final long SPARK_RESERVED_BYTES = 300 << 20;

  /** Is used even if Spark has nothing left to give, since a write cannot proceed with less. */
  private static final long MIN_BYTES = 12 << 20;

  /** Only its kind matters: spills are compressed as Spark's own are. */
  private static final BlockId SPILL = new TempShuffleBlockId(new UUID(0, 0));

  private final SparkEnv env = SparkEnv.get();
  private final long share;

  TaskWorkspace(TaskContext task, boolean runsQuery) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
    long heap = Runtime.getRuntime().maxMemory();
    double sparkShare =
        (heap - SPARK_RESERVED_BYTES) * env.conf().getDouble("spark.memory.fraction", 0.6);
    double allTasks = runsQuery ? sparkShare * SHARE_BESIDE_QUERY : heap * HEAP_SHARE;
    this.share = (long) (allTasks / taskSlots(env.conf(), task));
    task.addTaskCompletionListener(
        done -> {
          freeMemory(getUsed());
        });
  }

  private static int taskSlots(SparkConf conf, TaskContext task) {
    String master = conf.get("spark.master", "");
    int cores =
        master.equals("local") || master.startsWith("local[")
            ? SparkContext$.MODULE$.numDriverCores(master, conf)
            : conf.getInt("spark.executor.cores", Runtime.getRuntime().availableProcessors());
    return Math.max(1, cores / task.cpus());
  }

  @Override
  public long reserve(long bytes) {
    long missing = Math.min(bytes, share) - getUsed();
    if (missing > 0) {
      acquireMemory(missing);
    }
    return Math.max(getUsed(), MIN_BYTES);
  }

  /** The writer spills when it is refused more, not when another consumer asks. */
  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return 0;
  }

  @Override
  public Path newFile() {
    return env.blockManager().diskBlockManager().createTempShuffleBlock()._2().toPath();
  }

  @Override
  public OutputStream write(Path file) throws IOException {
    return env.serializerManager()
        .wrapStream(SPILL, new BufferedOutputStream(Files.newOutputStream(file)));
  }

  @Override
  public InputStream read(Path file) throws IOException {
    return env.serializerManager()
        .wrapStream(SPILL, new BufferedInputStream(Files.newInputStream(file)));
  }
}
