package dev.winnow.spark.metadata;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** Rows that the driver holds, which Spark reads with no job. */
public record Rows(StructType readSchema, List<InternalRow> values) implements LocalScan {
  @Override
  public InternalRow[] rows() {
    return values.toArray(InternalRow[]::new);
  }

  @Override
  public String description() {
    return values.size() + " rows";
  }
}
