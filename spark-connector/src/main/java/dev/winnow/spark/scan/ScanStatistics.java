package dev.winnow.spark.scan;

import dev.winnow.format.value.Value;
import dev.winnow.reader.Estimates;
import dev.winnow.spark.vector.SparkValues;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.colstats.ColumnStatistics;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What Spark's optimiser knows of a scan: the size and the values of what is left after pruning.
 */
final class ScanStatistics implements Statistics {
  private final long rows;
  private final long bytes;
  private final Map<NamedReference, ColumnStatistics> columns = new HashMap<>();

  ScanStatistics(WinnowScan scan) {
    Estimates estimates = scan.plan().estimates();
    this.rows = estimates.rows();
    this.bytes = estimates.bytes();
    StructField[] fields = scan.readSchema().fields();
    for (int i = 0; i < fields.length; i++) {
      DataType type = fields[i].dataType();
      if (isNumeric(type) || type instanceof StringType || type instanceof BinaryType) {
        add(fields[i], estimates.statistics(scan.query().columns().get(i)));
      }
    }
  }

  /** The types whose limits Spark estimates with; it takes a column without them for all nulls. */
  private static boolean isNumeric(DataType type) {
    return type instanceof NumericType
        || type instanceof BooleanType
        || type instanceof DateType
        || type instanceof TimestampType;
  }

  private void add(StructField field, dev.winnow.reader.ColumnStatistics known) {
    boolean isNumeric = isNumeric(field.dataType());
    Optional<Object> min = limit(isNumeric ? known.low() : null, field.dataType());
    Optional<Object> max = limit(isNumeric ? known.high() : null, field.dataType());
    if (!isNumeric || (min.isPresent() && max.isPresent())) {
      columns.put(
          FieldReference.column(field.name()),
          new Column(count(known.distinctCount()), min, max, count(known.nullCount())));
    }
  }

  private static Optional<Object> limit(@Nullable Value value, DataType type) {
    return Optional.ofNullable(value)
        .map(present -> SparkValues.fromValue(present, type))
        .filter(
            limit -> !(limit instanceof Number number) || Double.isFinite(number.doubleValue()));
  }

  private OptionalLong count(@Nullable Long count) {
    return count == null ? OptionalLong.empty() : OptionalLong.of(Math.min(count, rows));
  }

  @Override
  public OptionalLong sizeInBytes() {
    return OptionalLong.of(bytes);
  }

  @Override
  public OptionalLong numRows() {
    return OptionalLong.of(rows);
  }

  @Override
  public Map<NamedReference, ColumnStatistics> columnStats() {
    return columns;
  }

  private record Column(
      OptionalLong distinctCount,
      Optional<Object> min,
      Optional<Object> max,
      OptionalLong nullCount)
      implements ColumnStatistics {}
}
