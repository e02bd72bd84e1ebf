package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableSettings;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/** The columns that a property lists, refused if their types do not suit that property. */
final class PropertyColumns {
  private final Schema schema;
  private final Map<String, String> fieldProperties;

  PropertyColumns(Schema schema, Map<String, String> fieldProperties) {
    this.schema = schema;
    this.fieldProperties = fieldProperties;
  }

  List<Term.Column> plain(Property property, String text) {
    return atomic(property, text).stream().map(ColumnList.Item::column).toList();
  }

  List<Term.Column> sequenceColumn(String text) {
    List<Term.Column> columns = plain(Property.SEQUENCE_COLUMN, text);
    if (columns.size() > 1) {
      throw Property.SEQUENCE_COLUMN.mistake("'%s' lists several columns; name one", text);
    }
    for (Term.Column column : columns) {
      if (!SparkValues.isOrdered(sparkType(column))) {
        throw Property.SEQUENCE_COLUMN.mistake(
            "column \"%s\" is %s; use a number, a time, or a string of the collation UTF8_BINARY",
            column.name(), sparkType(column).sql());
      }
    }
    return columns;
  }

  /** Columns whose values are equal exactly when their bytes are. */
  List<Term.Column> hashed(Property property, String text) {
    List<Term.Column> key = new ArrayList<>();
    for (ColumnList.Item item : atomic(property, text)) {
      DataType type = sparkType(item.column());
      if (type instanceof FloatType || type instanceof DoubleType) {
        throw property.mistake(
            "column \"%s\" is %s; use an integer, string, date or decimal column",
            item.column().name(), type.sql());
      }
      if (type instanceof StringType string && !string.supportsBinaryEquality()) {
        throw property.mistake(
            "column \"%s\" is %s, under which equal strings differ in their bytes; use a column of the collation UTF8_BINARY",
            item.column().name(), type.sql());
      }
      key.add(item.column());
    }
    return key;
  }

  List<Term.Column> distributionKey(String text) {
    List<Term.Column> key = hashed(Property.DISTRIBUTION_KEY, text);
    key.sort(
        Comparator.comparing((Term.Column column) -> column.name().toLowerCase(Locale.ROOT))
            .thenComparing(Term.Column::name));
    return key;
  }

  List<SortColumn> clusteringKey(String text) {
    return atomic(Property.CLUSTERING_KEY, text, "asc", "desc").stream()
        .map(item -> new SortColumn(item.column(), item.suffix().equals("desc")))
        .toList();
  }

  List<Term.Column> segmentKey(String text) {
    return plain(Property.SEGMENT_KEY, text);
  }

  Map<Integer, TableSettings.Mode> modes(Property property, String text) {
    return atomic(property, text, "on", "off", "auto").stream()
        .collect(
            Collectors.toMap(
                item -> item.column().fieldId(),
                item ->
                    item.suffix().isEmpty()
                        ? TableSettings.Mode.ON
                        : TableSettings.Mode.valueOf(item.suffix().toUpperCase(Locale.ROOT))));
  }

  private List<ColumnList.Item> atomic(Property property, String text, String... suffixes) {
    List<ColumnList.Item> items = ColumnList.parse(property, text, schema, suffixes);
    for (ColumnList.Item item : items) {
      Term.Column column = item.column();
      if (!column.type().isPrimitiveType()) {
        throw property.mistake(
            "column \"%s\" is %s; use a column, or a field of a struct, that has an atomic type",
            column.name(), sparkType(column).sql());
      }
      if (property != Property.DICTIONARY_ENCODING_COLUMNS
          && schema.accessorForField(column.fieldId()) == null) {
        throw property.mistake(
            "\"%s\" lies inside an array or map; use a column that has one value in each row",
            column.name());
      }
    }
    return items;
  }

  private DataType sparkType(Term.Column column) {
    return SparkTypes.toSpark(column.field(), fieldProperties);
  }
}
