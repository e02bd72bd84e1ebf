package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.catalyst.write.ColumnAppender;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Spark's columnar batches as batches of about a given size. */
final class ColumnBatches implements Iterator<StructVector> {
  private static final ColumnarBatch NONE = new ColumnarBatch(new ColumnVector[0], 0);

  private final Iterator<ColumnarBatch> input;
  private final StructType rowType;
  private final Schema schema;
  private final long batchBytes;
  private ColumnarBatch current = NONE;
  private int nextRow;
  private int expectedRows;

  ColumnBatches(Iterator<ColumnarBatch> input, StructType rowType, Schema schema, long batchBytes) {
    this.input = input;
    this.rowType = rowType;
    this.schema = schema;
    this.batchBytes = batchBytes;
  }

  @Override
  public boolean hasNext() {
    while (nextRow == current.numRows()) {
      // A source that allocates each batch, as with Arrow, leaves it to the consumer to free.
      current.closeIfFreeable();
      current = NONE;
      nextRow = 0;
      if (!input.hasNext()) {
        return false;
      }
      current = input.next();
    }
    return true;
  }

  @Override
  public StructVector next() {
    VectorBuilder.Structs rows = (VectorBuilder.Structs) VectorBuilder.of(schema.asStruct());
    rows.reserve(expectedRows);
    List<VectorBuilder> fields = rows.fields();
    ColumnAppender[] columns =
        IntStream.range(0, rowType.size())
            .mapToObj(i -> new ColumnAppender(rowType.fields()[i].dataType(), fields.get(i)))
            .toArray(ColumnAppender[]::new);
    int[] fixed = IntStream.range(0, columns.length).filter(i -> isFixed(fields.get(i))).toArray();
    int[] others =
        IntStream.range(0, columns.length).filter(i -> !isFixed(fields.get(i))).toArray();
    long bytes = 0;
    while (bytes < batchBytes && hasNext()) {
      // Any row may be huge, so values of any length go row by row, and decide where to stop.
      int first = nextRow;
      for (; nextRow < current.numRows() && bytes < batchBytes; nextRow++) {
        long rowBytes = Long.BYTES * (1L + fixed.length);
        for (int i : others) {
          rowBytes += columns[i].append(current.column(i), nextRow, nextRow + 1);
        }
        BatchBuilder.requireFits(rowBytes);
        bytes += rowBytes;
        rows.endStruct();
      }
      for (int i : fixed) {
        columns[i].append(current.column(i), first, nextRow);
      }
    }
    expectedRows = rows.size() + rows.size() / 16;
    return rows.build();
  }

  private static boolean isFixed(VectorBuilder field) {
    return field instanceof VectorBuilder.Longs;
  }
}
