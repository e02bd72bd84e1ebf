package dev.winnow.spark.types;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Turns Spark's fields into Iceberg's: gives them ids, and notes what Iceberg cannot express. */
public final class NewFields {
  /** Keeps every recursion over a type, ours and the JSON parser's, well within its limits. */
  private static final int MAX_DEPTH = 100;

  private static final String RAW_TYPE = "__CHAR_VARCHAR_TYPE_STRING";

  private final Map<String, String> properties;
  private int lastId;

  /**
   * Ids start above the given one.
   *
   * @param properties the table's properties, which this adds to
   */
  public NewFields(int lastId, Map<String, String> properties) {
    this.lastId = lastId;
    this.properties = properties;
  }

  public Schema schema(StructType columns) {
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("A table needs at least one column");
    }
    return new Schema(fields(columns, List.of()));
  }

  /** A field to add to the struct at a path. */
  Types.NestedField field(StructField field, List<String> parent) {
    return field(++lastId, field, parent);
  }

  private List<Types.NestedField> fields(StructType struct, List<String> path) {
    // Siblings are numbered before their children, as Iceberg does.
    int firstId = lastId + 1;
    lastId += struct.size();
    List<Types.NestedField> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      fields.add(field(firstId + fields.size(), field, path));
    }
    return fields;
  }

  private Types.NestedField field(int id, StructField field, List<String> parent) {
    noteMetadata(id, field.metadata());

    return Types.NestedField.builder()
        .withId(id)
        .withName(field.name())
        .isOptional(field.nullable())
        .ofType(type(id, declaredType(field), child(parent, field.name())))
        .withDoc(field.getComment().isDefined() ? field.getComment().get() : null)
        .build();
  }

  /** A query's CHAR and VARCHAR columns are strings that carry their type as metadata. */
  public static DataType declaredType(StructField field) {
    return field.metadata().contains(RAW_TYPE)
        ? DataType.fromDDL(field.metadata().getString(RAW_TYPE))
        : field.dataType();
  }

  void noteMetadata(int id, Metadata metadata) {
    Metadata kept =
        new MetadataBuilder().withMetadata(metadata).remove("comment").remove(RAW_TYPE).build();
    if (kept.isEmpty()) {
      properties.remove(SparkTypes.metadataProperty(id));
    } else {
      properties.put(SparkTypes.metadataProperty(id), kept.json());
    }
  }

  /** The stored type for the field with this id. */
  Type type(int id, DataType type, List<String> path) {
    if (path.size() > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "Column \""
              + path.get(0)
              + "\" is nested more than "
              + MAX_DEPTH
              + " levels deep; flatten it, or store it as VARIANT");
    }
    if (type instanceof UserDefinedType<?> custom) {
      Type stored = type(id, custom.sqlType(), path);
      properties.put(SparkTypes.typeProperty(id), custom.json());
      return stored;
    }
    if (type instanceof StructType struct && !struct.isEmpty()) {
      return Types.StructType.of(fields(struct, path));
    }
    if (type instanceof ArrayType array) {
      int elementId = ++lastId;
      return SparkTypes.list(
          elementId,
          type(elementId, array.elementType(), child(path, "element")),
          array.containsNull());
    }
    if (type instanceof MapType map) {
      int keyId = ++lastId;
      int valueId = ++lastId;
      return SparkTypes.map(
          keyId,
          type(keyId, map.keyType(), child(path, "key")),
          valueId,
          type(valueId, map.valueType(), child(path, "value")),
          map.valueContainsNull());
    }
    Type stored = SparkTypes.storedType(type);
    if (stored == null) {
      throw new IllegalArgumentException(
          "Column \"%s\" is %s, which a table cannot store; cast it to another type"
              .formatted(String.join(".", path), type.sql()));
    }
    if (SparkTypes.plainType(stored).sql().equals(type.sql())) {
      properties.remove(SparkTypes.typeProperty(id));
    } else {
      properties.put(SparkTypes.typeProperty(id), type.sql());
    }
    return stored;
  }

  static List<String> child(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }
}
