package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.spark.catalyst.write.BlockShuffle;
import dev.winnow.spark.catalyst.write.InputQuery;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.cut.FileKeys;
import dev.winnow.writer.cut.KeyRanges;
import dev.winnow.writer.cut.KeySample;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Writes a query's rows as files. Rows become columns at once, and are shuffled as blocks so that
 * each partition and bucket reaches one task. One that turns out too large for that is shuffled
 * again, by key range, from the first shuffle's output: the query itself runs once.
 */
public final class LoadJob {
  private static final int MIN_SLOTS = 64;
  private static final long BLOCK_BYTES = 256 << 10;
  private static final long MIN_BATCH_BYTES = 2 << 20;
  private static final long MAX_BATCH_BYTES = 8 << 20;
  private static final int SAMPLES_PER_RANGE = 256;
  private static final int MAX_SAMPLES = 1 << 20;

  private final WritePlan plan;
  private final FileKeys keys;
  private final int cores;
  private final List<BlockShuffle> shuffles = new ArrayList<>();

  public LoadJob(WritePlan plan, int cores) {
    this.plan = plan;
    this.keys = plan.keys();
    this.cores = cores;
  }

  /** Writes the leading columns of a query, which have the given type, and returns the files. */
  static List<DataFile> write(WritePlan plan, Dataset<Row> rows, StructType rowType) {
    InputQuery query = new InputQuery(rows);
    LoadJob job = new LoadJob(plan, rows.sparkSession().sparkContext().defaultParallelism());
    return query.run(
        input -> job.run(input, rowType, query.isTrivial()),
        columns -> job.runOnColumns(columns, rowType));
  }

  /**
   * Returns the files, or deletes them and throws.
   *
   * @param isTrivial whether one task can compute all the rows in next to no time
   */
  public List<DataFile> run(JavaRDD<InternalRow> rows, StructType rowType, boolean isTrivial) {
    boolean isDirect = isTrivial || keys.isEmpty() || rows.getNumPartitions() == 0;
    return run(
        batches(isTrivial ? rows.coalesce(1) : rows, rowType, batchBytes(isDirect)), isDirect);
  }

  private List<DataFile> runOnColumns(JavaRDD<ColumnarBatch> columns, StructType rowType) {
    WritePlan plan = this.plan;
    long bytes = batchBytes(keys.isEmpty());
    return run(
        columns.mapPartitions(part -> new ColumnBatches(part, rowType, plan.inputSchema(), bytes)));
  }

  private long batchBytes(boolean isDirect) {
    return isDirect
        ? MIN_BATCH_BYTES
        : Math.max(MIN_BATCH_BYTES, Math.min(slots() * BLOCK_BYTES, MAX_BATCH_BYTES));
  }

  /** Likewise, for rows that are columns already. */
  public List<DataFile> run(JavaRDD<StructVector> batches) {
    return run(batches, keys.isEmpty() || batches.getNumPartitions() == 0);
  }

  private List<DataFile> run(JavaRDD<StructVector> batches, boolean isDirect) {
    try {
      return new WriteTask(plan, isDirect).runOn(isDirect ? batches : distribute(batches));
    } finally {
      shuffles.forEach(BlockShuffle::close);
    }
  }

  private JavaRDD<StructVector> batches(JavaRDD<InternalRow> rows, StructType type, long bytes) {
    // A lambda that names a relocated Iceberg type cannot be deserialised from the bundle.
    WritePlan plan = this.plan;
    return rows.mapPartitions(part -> new RowBatches(part, type, plan.inputSchema(), bytes));
  }

  private int slots() {
    int maxSlots = Math.max(MIN_SLOTS, 4 * cores);
    return keys.isPartitioned() ? maxSlots : Math.min(maxSlots, keys.bucketCount());
  }

  private JavaRDD<StructVector> distribute(JavaRDD<StructVector> batches) {
    FileKeys keys = this.keys;
    int slots = slots();
    BlockShuffle byGroup =
        new BlockShuffle(batches, batch -> keys.splitByGroup(batch, slots), slots);
    shuffles.add(byGroup);
    TaskShares shares = TaskShares.of(byGroup.run(), cores, plan.settings().targetFileSize());
    JavaRDD<StructVector> whole = byGroup.read(shares.whole());
    return shares.hot().isEmpty() ? whole : divide(byGroup, shares).union(whole);
  }

  private JavaRDD<StructVector> divide(BlockShuffle byGroup, TaskShares shares) {
    FileKeys keys = this.keys;
    JavaRDD<StructVector> hot = byGroup.readInParts(shares.hot(), shares.hotTasks());
    long wanted = Math.min(MAX_SAMPLES, (long) SAMPLES_PER_RANGE * shares.hotTasks());
    int capacity = (int) Math.max(SAMPLES_PER_RANGE, 2 * wanted / hot.getNumPartitions());
    List<KeySample> samples = new ArrayList<>();
    Jobs.run(hot, batches -> sample(keys, batches, capacity), samples::add);
    KeyRanges ranges = new KeyRanges(keys, samples, shares.hotTasks());
    BlockShuffle byRange = new BlockShuffle(hot, ranges::split, ranges.count());
    shuffles.add(byRange);
    return byRange.readEach();
  }

  private static KeySample sample(FileKeys keys, Iterator<StructVector> batches, int capacity) {
    KeySample sample = new KeySample(capacity);
    batches.forEachRemaining(batch -> sample.add(keys, batch));
    return sample;
  }
}
