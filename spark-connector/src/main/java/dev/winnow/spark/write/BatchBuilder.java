package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.vector.RowAppender;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/** Gathers Spark's rows into a batch of about a given size. */
final class BatchBuilder {
  /** A row is held about six times on its way to a file, and a full heap ends the executor. */
  private static final long MAX_ROW_BYTES = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 6);

  private final VectorBuilder builder;
  private final RowAppender appender;
  private final long maxBytes;
  private long bytes;

  BatchBuilder(StructType rowType, Schema schema, long maxBytes, int expectedRows) {
    this.builder = VectorBuilder.of(schema.asStruct());
    this.appender = new RowAppender(rowType, builder);
    this.maxBytes = maxBytes;
    builder.reserve(expectedRows);
  }

  void add(InternalRow row) {
    if (row instanceof UnsafeRow sized) {
      requireFits(sized.getSizeInBytes());
    }
    appender.appendStruct(row);
    // Any row may be huge, so each is counted; asking the builder is the slower way.
    bytes = row instanceof UnsafeRow sized ? bytes + sized.getSizeInBytes() : builder.usedBytes();
  }

  static void requireFits(long rowBytes) {
    if (rowBytes > MAX_ROW_BYTES) {
      throw new IllegalArgumentException(
          "A row has %d bytes, and the limit is %d: a sixth of the executor's heap, up to 1 GB. Raise spark.executor.memory (in local mode spark.driver.memory), or split the value"
              .formatted(rowBytes, MAX_ROW_BYTES));
    }
  }

  boolean isFull() {
    return bytes >= maxBytes;
  }

  StructVector build() {
    return (StructVector) builder.build();
  }
}
