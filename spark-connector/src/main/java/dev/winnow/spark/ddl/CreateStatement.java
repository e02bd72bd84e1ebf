package dev.winnow.spark.ddl;

import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.parser.IndexClause;
import dev.winnow.spark.index.IndexRequest;
import dev.winnow.spark.types.NewFields;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The CREATE TABLE statement that makes a table like another. Spark's own would hide every property
 * that mentions a column called "url" or "token", as if it were a secret.
 *
 * @param elements the columns, then the indexes
 */
public record CreateStatement(
    List<String> elements, List<Transform> transforms, Map<String, String> properties) {
  public static CreateStatement of(TableVersion table) {
    Map<String, String> properties = PropertyText.declared(table);
    properties.remove(TableCatalog.PROP_OWNER);
    properties.putAll(GeneratedColumns.settings(table));
    List<String> elements =
        new ArrayList<>(
            columns(
                SparkTypes.toSpark(table),
                GeneratedColumns.expressions(table),
                properties.containsKey(TableCatalog.PROP_COLLATION)));
    elements.addAll(indexes(table));
    KeyProperties.unenforcedClause(table).ifPresent(elements::add);
    return new CreateStatement(elements, Partitioning.partitions(table), properties);
  }

  static List<String> indexes(TableVersion table) {
    return IndexDefinition.of(table).stream()
        .map(index -> IndexClause.text(IndexRequest.of(index, table.schema())))
        .toList();
  }

  /** For a table of another format, or a view. */
  public static CreateStatement of(StructType columns, List<Transform> transforms) {
    return new CreateStatement(columns(columns, Map.of(), false), transforms, Map.of());
  }

  /** The same with these properties in place of its own, however either spells their names. */
  public CreateStatement overriding(Map<String, String> given) {
    Map<String, String> merged = new TreeMap<>(properties);
    given.forEach(
        (name, value) -> {
          Property property = Property.named(name);
          if (property == Property.DISTRIBUTION_KEY && value.isBlank()) {
            merged.remove(Property.BUCKET_COUNT.toString());
          }
          if (property == Property.PRIMARY_KEY && value.isBlank()) {
            KeyProperties.DEPENDENT.forEach(dependent -> merged.remove(dependent.toString()));
          }
          merged.put(property == null ? name : property.toString(), value);
        });
    return new CreateStatement(elements, transforms, merged);
  }

  public String text(String name, @Nullable String location) {
    Map<String, String> rest = new TreeMap<>(properties);
    String comment = rest.remove(TableCatalog.PROP_COMMENT);
    String collation = rest.remove(TableCatalog.PROP_COLLATION);
    List<String> lines =
        new ArrayList<>(List.of("CREATE TABLE " + name + " " + block(elements), "USING winnow"));
    if (!transforms.isEmpty()) {
      lines.add(
          transforms.stream()
              .map(CreateStatement::transform)
              .collect(Collectors.joining(", ", "PARTITIONED BY (", ")")));
    }
    if (comment != null) {
      lines.add("COMMENT " + SqlText.string(comment));
    }
    if (collation != null) {
      lines.add("DEFAULT COLLATION " + collation);
    }
    if (location != null) {
      lines.add("LOCATION " + SqlText.string(location));
    }
    if (!rest.isEmpty()) {
      lines.add(
          "TBLPROPERTIES "
              + block(
                  rest.entrySet().stream()
                      .map(
                          entry ->
                              SqlText.string(entry.getKey())
                                  + " = "
                                  + SqlText.string(entry.getValue()))
                      .toList()));
    }
    return String.join("\n", lines) + "\n";
  }

  private static String transform(Transform transform) {
    return transform.name().equals(Partitioning.ICEBERG_BUCKET)
        ? transform.describe().replaceFirst(Partitioning.ICEBERG_BUCKET, "bucket")
        : transform.describe();
  }

  private static List<String> columns(
      StructType columns, Map<String, String> generated, boolean hasDefaultCollation) {
    List<String> lines = new ArrayList<>();
    for (StructField column : columns.fields()) {
      String type = NewFields.declaredType(column).sql();
      lines.add(
          SqlText.name(column.name())
              + " "
              + (hasDefaultCollation && type.equals("STRING") ? "STRING COLLATE UTF8_BINARY" : type)
              + (column.nullable() ? "" : " NOT NULL")
              + (generated.containsKey(column.name())
                  ? " GENERATED ALWAYS AS (" + generated.get(column.name()) + ")"
                  : "")
              + (column.getCurrentDefaultValue().isEmpty()
                  ? ""
                  : " DEFAULT " + column.getCurrentDefaultValue().get())
              + (column.getComment().isEmpty()
                  ? ""
                  : " COMMENT " + SqlText.string(column.getComment().get())));
    }
    return lines;
  }

  private static String block(List<String> lines) {
    return "(\n  " + String.join(",\n  ", lines) + ")";
  }
}
