package dev.winnow.spark.types;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.ColumnDefaultValue;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Applies Spark's column changes to a stored schema. It follows paths part by part, where Iceberg's
 * own editor would take a dot in a name for a step into a struct.
 */
public final class SchemaEditor {
  private static final String CURRENT_DEFAULT = "CURRENT_DEFAULT";
  private static final String EXISTS_DEFAULT = "EXISTS_DEFAULT";

  private final Map<String, String> properties;
  private final NewFields newFields;
  private Type root;

  /** Changes the given table properties along with the schema. */
  public SchemaEditor(Schema schema, int lastFieldId, Map<String, String> properties) {
    this.root = schema.asStruct();
    this.properties = properties;
    this.newFields = new NewFields(lastFieldId, properties);
  }

  public Schema schema() {
    return new Schema(root.asStructType().fields());
  }

  public void apply(TableChange.ColumnChange change) {
    root = edit(root, change, 0);
  }

  static Comparator<String> nameOrder() {
    return SQLConf.get().caseSensitiveAnalysis()
        ? Comparator.naturalOrder()
        : String.CASE_INSENSITIVE_ORDER;
  }

  private Type edit(Type parent, TableChange.ColumnChange change, int depth) {
    List<String> path = List.of(change.fieldNames());
    if (!parent.isNestedType()) {
      throw refusal(path, "its parent is not a struct");
    }
    List<Types.NestedField> fields = new ArrayList<>(parent.asNestedType().fields());
    int at = indexOf(fields, path.get(depth));
    boolean isLast = depth == path.size() - 1;
    if (isLast && change instanceof TableChange.AddColumn add) {
      if (at >= 0 || !parent.isStructType()) {
        throw refusal(path, at >= 0 ? "it exists already" : "its parent is not a struct");
      }
      fields.add(position(fields, add.position(), path), added(add, path));
    } else if (at < 0) {
      if (!(change instanceof TableChange.DeleteColumn delete && delete.ifExists())) {
        throw refusal(path, "the table has no such column");
      }
    } else if (parent.isMapType() && at == 0) {
      throw refusal(path, "a map's keys cannot change");
    } else if (!isLast) {
      fields.set(
          at,
          Types.NestedField.from(fields.get(at))
              .ofType(edit(fields.get(at).type(), change, depth + 1))
              .build());
    } else if (!parent.isStructType()
        && !(change instanceof TableChange.UpdateColumnType
            || change instanceof TableChange.UpdateColumnNullability)) {
      throw refusal(path, "only the type of an array's elements or a map's values can change");
    } else if (change instanceof TableChange.DeleteColumn) {
      fields.remove(at);
      if (fields.isEmpty()) {
        throw refusal(path, "it is the only one left in its struct or table; use REPLACE TABLE");
      }
    } else if (change instanceof TableChange.UpdateColumnPosition move) {
      Types.NestedField moved = fields.remove(at);
      fields.add(position(fields, move.position(), path), moved);
    } else {
      fields.set(at, updated(fields.get(at), change, path));
    }
    Types.NestedField last = fields.get(fields.size() - 1);
    return switch (parent.typeId()) {
      case LIST -> SparkTypes.list(last.fieldId(), last.type(), last.isOptional());
      case MAP ->
          SparkTypes.map(
              fields.get(0).fieldId(),
              fields.get(0).type(),
              last.fieldId(),
              last.type(),
              last.isOptional());
      default -> Types.StructType.of(fields);
    };
  }

  private Types.NestedField added(TableChange.AddColumn add, List<String> path) {
    ColumnDefaultValue given = add.defaultValue();
    Column column =
        Column.create(
            path.get(path.size() - 1),
            add.dataType(),
            add.isNullable(),
            add.comment(),
            given,
            null);
    StructField declared = CatalogV2Util.v2ColumnsToStructType(new Column[] {column}).apply(0);
    Types.NestedField field = newFields.field(declared, path.subList(0, path.size() - 1));
    Object value = given == null || given.getValue() == null ? null : given.getValue().value();
    if (value == null && !add.isNullable()) {
      throw refusal(path, "older rows have no value for a NOT NULL column; give it a DEFAULT");
    }
    return value == null
        ? field
        : Types.NestedField.from(field)
            .withInitialDefault(literal(value, field.type(), path))
            .build();
  }

  /** A value in Spark's internal form as the default of older rows. */
  private static Literal<?> literal(Object value, Type type, List<String> path) {
    boolean isStorable =
        type.isPrimitiveType()
            && !(value instanceof Number number && !Double.isFinite(number.doubleValue()))
            && !(value instanceof UTF8String text && !text.isValid());
    if (!isStorable) {
      throw refusal(
          path,
          "Iceberg's metadata cannot hold this default for older rows; add the column first, then ALTER COLUMN ... SET DEFAULT");
    }
    return Expressions.lit(
        switch (type.typeId()) {
          case INTEGER -> ((Number) value).intValue();
          case STRING -> value.toString();
          case DECIMAL -> ((Decimal) value).toJavaBigDecimal();
          case BINARY -> ByteBuffer.wrap((byte[]) value);
          default -> value;
        });
  }

  private Types.NestedField updated(
      Types.NestedField field, TableChange.ColumnChange change, List<String> path) {
    Types.NestedField.Builder updated = Types.NestedField.from(field);
    if (change instanceof TableChange.RenameColumn rename) {
      updated.withName(rename.newName());
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      updated.withDoc(comment.newComment());
    } else if (change instanceof TableChange.UpdateColumnNullability nullability) {
      if (field.isOptional() && !nullability.nullable()) {
        throw refusal(path, "it may hold nulls; rewrite the table with REPLACE TABLE");
      }
      updated.isOptional(nullability.nullable());
    } else if (change instanceof TableChange.UpdateColumnType retype) {
      updated.ofType(widened(field, retype.newDataType(), path));
    } else if (change instanceof TableChange.UpdateColumnDefaultValue value) {
      setDefault(
          field, value.newCurrentDefault() == null ? "" : value.newCurrentDefault().getSql());
    }
    return updated.build();
  }

  private Type widened(Types.NestedField field, DataType wanted, List<String> path) {
    DataType present = SparkTypes.toSpark(field, properties);
    if (present.sql().equals(wanted.sql())) {
      return field.type();
    }
    if (!Widening.isWider(present, wanted)) {
      throw refusal(
          path,
          ("%s cannot become %s without a rewrite. Integers, FLOAT, a decimal's precision and a VARCHAR's length can widen;"
                  + " for anything else use REPLACE TABLE ... AS SELECT")
              .formatted(present.sql(), wanted.sql()));
    }
    return newFields.type(field.fieldId(), wanted, path);
  }

  private void setDefault(Types.NestedField field, String sql) {
    Metadata old =
        Metadata.fromJson(
            properties.getOrDefault(SparkTypes.metadataProperty(field.fieldId()), "{}"));
    MetadataBuilder metadata = new MetadataBuilder().withMetadata(old);
    if (sql.isEmpty()) {
      metadata.remove(CURRENT_DEFAULT).remove(EXISTS_DEFAULT);
    } else {
      // Spark wants both. Readers take the value of older rows from Iceberg's schema alone.
      metadata
          .putString(CURRENT_DEFAULT, sql)
          .putString(
              EXISTS_DEFAULT,
              old.contains(EXISTS_DEFAULT) ? old.getString(EXISTS_DEFAULT) : "NULL");
    }
    newFields.noteMetadata(field.fieldId(), metadata.build());
  }

  private static int position(
      List<Types.NestedField> fields,
      TableChange.@Nullable ColumnPosition position,
      List<String> path) {
    if (position instanceof TableChange.After after) {
      int at = indexOf(fields, after.column());
      if (at < 0) {
        throw refusal(path, "there is no other column \"" + after.column() + "\" beside it");
      }
      return at + 1;
    }
    return position == null ? fields.size() : 0;
  }

  private static int indexOf(List<Types.NestedField> fields, String name) {
    Comparator<String> order = nameOrder();
    return IntStream.range(0, fields.size())
        .filter(at -> order.compare(fields.get(at).name(), name) == 0)
        .findFirst()
        .orElse(-1);
  }

  private static IllegalArgumentException refusal(List<String> path, String reason) {
    return new IllegalArgumentException(
        "Cannot change column \"" + String.join(".", path) + "\": " + reason);
  }
}
