package dev.winnow.spark.vector;

import dev.winnow.format.vector.Vector;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Shows one batch of vectors after another as the same {@link ColumnarBatch}. */
public final class BatchView {
  private final VectorColumn[] columns;
  private final ColumnarBatch batch;

  public BatchView(List<DataType> types) {
    this.columns = types.stream().map(VectorColumn::new).toArray(VectorColumn[]::new);
    this.batch = new ColumnarBatch(columns);
  }

  /** The result is valid until the next call. */
  public ColumnarBatch show(List<Vector> vectors, int size) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].show(vectors.get(i));
    }
    batch.setNumRows(size);
    return batch;
  }
}
