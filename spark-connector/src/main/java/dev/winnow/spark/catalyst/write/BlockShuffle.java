package dev.winnow.spark.catalyst.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.batch.Block;
import dev.winnow.writer.batch.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.unsafe.Platform;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.concurrent.duration.Duration;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/**
 * A shuffle of column blocks into numbered slots. Each block travels as the bytes of one row, so
 * that Spark SQL's own reader can join slots or read one in parts, as adaptive execution does.
 */
public final class BlockShuffle {
  private static final ClassTag<InternalRow> ROW = ClassTag$.MODULE$.apply(InternalRow.class);

  private final SparkContext context;
  private final ShuffleDependency<Object, InternalRow, InternalRow> dependency;
  private final int slotCount;
  private final int mapCount;

  public BlockShuffle(
      JavaRDD<StructVector> batches,
      SerializableFunction<StructVector, Stream<Piece>> splitter,
      int slotCount) {
    RDD<Product2<Object, InternalRow>> blocks =
        batches.flatMap(batch -> splitter.apply(batch).map(BlockShuffle::toRow).iterator()).rdd();
    this.context = batches.context();
    this.slotCount = slotCount;
    this.mapCount = batches.getNumPartitions();
    this.dependency =
        new ShuffleDependency<>(
            blocks,
            new HashPartitioner(slotCount),
            new UnsafeRowSerializer(0, null),
            Option.empty(),
            Option.empty(),
            false,
            new ShuffleWriteProcessor(),
            ClassTag$.MODULE$.apply(Integer.class),
            ROW,
            ROW);
  }

  /** Fills the slots, and returns about how many bytes each holds. */
  public long[] run() {
    SimpleFutureAction<MapOutputStatistics> stage = context.submitMapStage(dependency);
    try {
      stage.ready(Duration.Inf(), null);
    } finally {
      // Stops the stage if this thread was interrupted.
      if (!stage.isCompleted()) {
        stage.cancel();
      }
    }
    // Throws a failed query's own error, where waiting for the result would wrap it.
    return stage.value().get().get().bytesByPartitionId();
  }

  /** One partition for each range of slots, given as the first and the one after the last. */
  public JavaRDD<StructVector> read(List<int[]> slotRanges) {
    return read(
        slotRanges.stream().map(r -> new CoalescedPartitionSpec(r[0], r[1], Option.empty())));
  }

  public JavaRDD<StructVector> readEach() {
    return read(
        IntStream.range(0, slotCount).mapToObj(slot -> new int[] {slot, slot + 1}).toList());
  }

  /** Some slots in about this many partitions, each with what some of the map tasks wrote. */
  public JavaRDD<StructVector> readInParts(List<Integer> slots, int partitions) {
    int parts = Math.min(mapCount, (partitions + slots.size() - 1) / slots.size());
    List<ShufflePartitionSpec> specs = new ArrayList<>();
    for (int slot : slots) {
      for (long part = 0; part < parts; part++) {
        int first = (int) (part * mapCount / parts);
        specs.add(
            new PartialReducerPartitionSpec(slot, first, (int) ((part + 1) * mapCount / parts), 0));
      }
    }
    return read(specs.stream());
  }

  /** Frees the shuffle's files now, not when the driver next collects garbage. */
  public void close() {
    if (context.cleaner().isDefined()) {
      context.cleaner().get().doCleanupShuffle(dependency.shuffleId(), false);
    }
  }

  private JavaRDD<StructVector> read(Stream<? extends ShufflePartitionSpec> specs) {
    ShuffledRowRDD rows =
        new ShuffledRowRDD(
            dependency,
            SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context),
            specs.toArray(ShufflePartitionSpec[]::new));
    return JavaRDD.fromRDD(rows, ROW).map(BlockShuffle::toBatch);
  }

  private static Product2<Object, InternalRow> toRow(Piece piece) {
    Block block = Block.of(piece.rows());
    UnsafeRow row = new UnsafeRow(0);
    row.pointTo(block.bytes(), Platform.BYTE_ARRAY_OFFSET, block.length());
    return new Tuple2<>(piece.destination(), row);
  }

  /** The serializer reads each row into the start of an array. */
  private static StructVector toBatch(InternalRow row) {
    UnsafeRow bytes = (UnsafeRow) row;
    return new Block((byte[]) bytes.getBaseObject(), bytes.getSizeInBytes()).toBatch();
  }
}
