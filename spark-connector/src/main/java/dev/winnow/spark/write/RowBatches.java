package dev.winnow.spark.write;

import dev.winnow.format.vector.StructVector;
import java.util.Iterator;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Spark's rows as batches. */
final class RowBatches implements Iterator<StructVector> {
  private final Iterator<InternalRow> rows;
  private final StructType rowType;
  private final Schema schema;
  private final long batchBytes;
  private int expectedRows;

  RowBatches(Iterator<InternalRow> rows, StructType rowType, Schema schema, long batchBytes) {
    this.rows = rows;
    this.rowType = rowType;
    this.schema = schema;
    this.batchBytes = batchBytes;
  }

  @Override
  public boolean hasNext() {
    return rows.hasNext();
  }

  @Override
  public StructVector next() {
    BatchBuilder batch = new BatchBuilder(rowType, schema, batchBytes, expectedRows);
    do {
      batch.add(rows.next());
    } while (!batch.isFull() && rows.hasNext());
    StructVector built = batch.build();
    expectedRows = built.size() + built.size() / 16;
    return built;
  }
}
