package dev.winnow.spark.write;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/**
 * A task's share of the heap and of Spark's local directories. The memory is taken from Spark's
 * manager, so that cached data and other operators make room for it or limit it.
 */
public final class TaskWorkspace extends MemoryConsumer implements SparkWorkspace {
  /** Of the heap, for all tasks of a JVM together. */
  private static final double HEAP_SHARE = 0.45;

  /** Of Spark's share, in a task whose query's operators may ask for theirs later. */
  private static final double SHARE_BESIDE_QUERY = 0.4;

  private static final long SPARK_RESERVED_BYTES = 300 << 20;

  /** Is used even if Spark has nothing left to give, since a write cannot proceed with less. */
  private static final long MIN_BYTES = 12 << 20;

  private final SparkEnv env = SparkEnv.get();
  private final long share;

  public TaskWorkspace(TaskContext task, boolean runsQuery) {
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
}
