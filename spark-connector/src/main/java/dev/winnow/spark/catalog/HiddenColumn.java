package dev.winnow.spark.catalog;

import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.spark.types.SparkTypes;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;

/** A column that a query can name, and that {@code *} leaves out. */
record HiddenColumn(String name, DataType dataType, String comment) implements MetadataColumn {
  static MetadataColumn[] allOf(Schema schema) {
    return Stream.of(
            RowColumn.FILE, RowColumn.POSITION, RowColumn.ROW_ID, RowColumn.SEQUENCE_NUMBER)
        .map(column -> column.fieldIn(schema))
        .map(
            field ->
                new HiddenColumn(field.name(), SparkTypes.plainType(field.type()), field.doc()))
        .toArray(MetadataColumn[]::new);
  }
}
