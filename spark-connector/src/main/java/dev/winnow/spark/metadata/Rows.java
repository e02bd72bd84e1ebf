package dev.winnow.spark.metadata;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Rows that the driver holds, which Spark reads with no job. */
public record Rows(StructType readSchema, List<InternalRow> values) implements LocalScan {
  /** A row of values in Spark's internal forms, except that texts are Java's. */
  public static InternalRow row(@Nullable Object... values) {
    return new GenericInternalRow(
        Arrays.stream(values)
            .map(value -> value instanceof String text ? UTF8String.fromString(text) : value)
            .toArray());
  }

  @Override
  public InternalRow[] rows() {
    return values.toArray(InternalRow[]::new);
  }

  @Override
  public String description() {
    return values.size() + " rows";
  }
}
