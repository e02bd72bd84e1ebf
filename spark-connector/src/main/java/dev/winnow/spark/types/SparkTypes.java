package dev.winnow.spark.types;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimeType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Iceberg's types and Spark's. Where Iceberg has no such type, the stored type is
 * the one that holds Spark's internal value as it is, and a table property names the Spark type.
 */
public final class SparkTypes {
  private static final LoadingCache<TableVersion, StructType> SCHEMAS =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .build(
              version -> toSpark(version.schema().asStruct(), TypeHistory.propertiesAt(version)));

  private SparkTypes() {}

  /** A table's schema as it was declared, CHAR and VARCHAR included. */
  public static StructType toSpark(TableVersion version) {
    return SCHEMAS.get(version);
  }

  public static StructType toSpark(Types.StructType struct, Map<String, String> properties) {
    List<StructField> fields = new ArrayList<>();
    for (Types.NestedField field : struct.fields()) {
      String metadata = properties.get(metadataProperty(field.fieldId()));
      StructField converted =
          new StructField(
              field.name(),
              toSpark(field, properties),
              field.isOptional(),
              metadata == null ? Metadata.empty() : Metadata.fromJson(metadata));
      fields.add(field.doc() == null ? converted : converted.withComment(field.doc()));
    }
    return new StructType(fields.toArray(StructField[]::new));
  }

  /** The declared type of a field at any depth, given the table's properties. */
  public static DataType toSpark(Types.NestedField field, Map<String, String> properties) {
    String declared = properties.get(typeProperty(field.fieldId()));
    if (declared != null) {
      return declared.startsWith("{") ? DataType.fromJson(declared) : DataType.fromDDL(declared);
    }
    Type type = field.type();
    if (type instanceof Types.StructType struct) {
      return toSpark(struct, properties);
    }
    if (type instanceof Types.ListType list) {
      return new ArrayType(toSpark(list.fields().get(0), properties), list.isElementOptional());
    }
    if (type instanceof Types.MapType map) {
      return new MapType(
          toSpark(map.fields().get(0), properties),
          toSpark(map.fields().get(1), properties),
          map.isValueOptional());
    }
    return plainType(type);
  }

  /** The Spark type of an atomic or variant type for which no property names another. */
  public static DataType plainType(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case INTEGER -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DATE -> DataTypes.DateType;
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC()
              ? DataTypes.TimestampType
              : DataTypes.TimestampNTZType;
      case STRING -> DataTypes.StringType;
      case BINARY, FIXED, UUID -> DataTypes.BinaryType;
      case DECIMAL ->
          new DecimalType(
              ((Types.DecimalType) type).precision(), ((Types.DecimalType) type).scale());
      case VARIANT -> DataTypes.VariantType;
      default ->
          throw new UnsupportedOperationException(
              "Winnow cannot give Spark a column of Iceberg's type "
                  + type
                  + "; drop it with the engine that added it");
    };
  }

  /** The stored type of a Spark type that has no fields or elements; null if there is none. */
  public static @Nullable Type storedType(DataType type) {
    if (type instanceof ByteType
        || type instanceof ShortType
        || type instanceof IntegerType
        || type instanceof YearMonthIntervalType) {
      return Types.IntegerType.get();
    }
    if (type instanceof LongType
        || type instanceof DayTimeIntervalType
        || type instanceof TimeType) {
      return Types.LongType.get();
    }
    if (type instanceof StringType) {
      return Types.StringType.get();
    }
    if (type instanceof DecimalType decimal) {
      return decimal.scale() < 0
          ? null
          : Types.DecimalType.of(decimal.precision(), decimal.scale());
    }
    return Stream.<Type>of(
            Types.BooleanType.get(),
            Types.FloatType.get(),
            Types.DoubleType.get(),
            Types.DateType.get(),
            Types.TimestampType.withZone(),
            Types.TimestampType.withoutZone(),
            Types.BinaryType.get(),
            Types.VariantType.get())
        .filter(stored -> plainType(stored).equals(type))
        .findFirst()
        .orElse(null);
  }

  /** The table's fields that a pruned Spark schema names, in its order at every depth. */
  public static Schema project(Schema schema, StructType pruned) {
    return new Schema(project(schema.asStruct(), pruned).asStructType().fields());
  }

  /** A stored type, cut down to the nested fields that a pruned Spark type names. */
  public static Type project(Type type, DataType pruned) {
    if (pruned instanceof StructType struct) {
      List<Types.NestedField> fields = new ArrayList<>();
      for (StructField wanted : struct.fields()) {
        Types.NestedField exact = type.asStructType().field(wanted.name());
        Types.NestedField field =
            exact != null ? exact : type.asStructType().caseInsensitiveField(wanted.name());
        if (field == null) {
          throw new IllegalArgumentException("The table has no column \"" + wanted.name() + "\"");
        }
        fields.add(
            Types.NestedField.from(field).ofType(project(field.type(), wanted.dataType())).build());
      }
      return Types.StructType.of(fields);
    }
    if (pruned instanceof ArrayType array) {
      Types.ListType list = type.asListType();
      return list(
          list.elementId(),
          project(list.elementType(), array.elementType()),
          list.isElementOptional());
    }
    if (pruned instanceof MapType entries) {
      Types.MapType map = type.asMapType();
      return map(
          map.keyId(),
          project(map.keyType(), entries.keyType()),
          map.valueId(),
          project(map.valueType(), entries.valueType()),
          map.isValueOptional());
    }
    return type;
  }

  static Type list(int id, Type element, boolean isOptional) {
    return isOptional
        ? Types.ListType.ofOptional(id, element)
        : Types.ListType.ofRequired(id, element);
  }

  static Type map(int keyId, Type key, int valueId, Type value, boolean isOptional) {
    return isOptional
        ? Types.MapType.ofOptional(keyId, valueId, key, value)
        : Types.MapType.ofRequired(keyId, valueId, key, value);
  }

  static String typeProperty(int fieldId) {
    return TableDefinition.FIELD_PROPERTY_PREFIX + fieldId + ".spark-type";
  }

  static String metadataProperty(int fieldId) {
    return TableDefinition.FIELD_PROPERTY_PREFIX + fieldId + ".spark-metadata";
  }
}
