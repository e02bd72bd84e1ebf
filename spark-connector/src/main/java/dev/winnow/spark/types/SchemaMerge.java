package dev.winnow.spark.types;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** Compares the columns of rows that are written by name with those of their table. */
public final class SchemaMerge {
  /** An incoming field that the table lacks, or that it has and that is not nested in both. */
  private record Pair(
      List<String> path, @Nullable DataType stored, DataType incoming, @Nullable String comment) {}

  private SchemaMerge() {}

  /**
   * What {@code mergeSchema} adds and widens. Other differences are for Spark to cast or refuse.
   */
  public static List<TableChange> changes(StructType table, StructType incoming) {
    List<TableChange> changes = new ArrayList<>();
    for (Pair pair : pairs(table, incoming, List.of()).toList()) {
      String[] path = pair.path().toArray(String[]::new);
      DataType stored = pair.stored();
      if (stored == null) {
        changes.add(
            TableChange.addColumn(path, pair.incoming().asNullable(), true, pair.comment()));
      } else if (!(stored instanceof StringType) && Widening.isWider(stored, pair.incoming())) {
        // A DataFrame's strings are all unbounded, which is no wish to lift a VARCHAR's limit.
        changes.add(TableChange.updateColumnType(path, pair.incoming()));
      }
    }
    return changes;
  }

  /** Refuses rows that Spark's cast to the table's types would round without a word. */
  public static void requireExact(StructType table, StructType incoming) {
    for (Pair pair : pairs(table, incoming, List.of()).toList()) {
      DataType stored = pair.stored();
      if (stored != null && rounds(pair.incoming(), stored)) {
        throw new IllegalArgumentException(
            "Column \"%s\" is %s in the table, which would round these %s values; cast it, or overwrite the table with overwriteSchema=true"
                .formatted(String.join(".", pair.path()), stored.sql(), pair.incoming().sql()));
      }
    }
  }

  /** The incoming columns, with the nullable nested fields that only the table has. */
  public static StructType withMissingFields(StructType table, StructType incoming) {
    Map<String, StructField> known = byName(table);
    return new StructType(
        Arrays.stream(incoming.fields())
            .map(
                field -> {
                  StructField stored = known.get(field.name());
                  return stored == null
                      ? field
                      : new StructField(
                          field.name(),
                          completed(stored.dataType(), field.dataType()),
                          field.nullable(),
                          field.metadata());
                })
            .toArray(StructField[]::new));
  }

  private static DataType completed(DataType stored, DataType incoming) {
    if (stored instanceof StructType struct && incoming instanceof StructType given) {
      Map<String, StructField> present = byName(given);
      return new StructType(
          Stream.concat(
                  Arrays.stream(withMissingFields(struct, given).fields()),
                  Arrays.stream(struct.fields())
                      .filter(field -> field.nullable() && !present.containsKey(field.name()))
                      .map(
                          field ->
                              DataTypes.createStructField(field.name(), DataTypes.NullType, true)))
              .toArray(StructField[]::new));
    }
    if (stored instanceof ArrayType array && incoming instanceof ArrayType given) {
      return new ArrayType(
          completed(array.elementType(), given.elementType()), given.containsNull());
    }
    if (stored instanceof MapType map && incoming instanceof MapType given) {
      return new MapType(
          given.keyType(),
          completed(map.valueType(), given.valueType()),
          given.valueContainsNull());
    }
    return incoming;
  }

  private static Map<String, StructField> byName(StructType struct) {
    Map<String, StructField> fields = new TreeMap<>(SchemaEditor.nameOrder());
    Arrays.stream(struct.fields()).forEach(field -> fields.put(field.name(), field));
    return fields;
  }

  private static boolean rounds(DataType from, DataType to) {
    if (from instanceof DecimalType decimal) {
      return to instanceof DecimalType other
          ? other.scale() < decimal.scale()
          : to instanceof IntegralType && decimal.scale() > 0;
    }
    if (from instanceof FractionalType) {
      return to instanceof NumericType && !(to instanceof DoubleType) && !to.equals(from);
    }
    return to instanceof DateType
        && (from instanceof TimestampType || from instanceof TimestampNTZType);
  }

  private static Stream<Pair> pairs(DataType stored, DataType incoming, List<String> path) {
    if (stored instanceof StructType struct && incoming instanceof StructType given) {
      Map<String, StructField> known = byName(struct);
      return Arrays.stream(given.fields())
          .flatMap(field -> pairs(known.get(field.name()), field, path));
    }
    if (stored instanceof ArrayType array && incoming instanceof ArrayType given) {
      return pairs(array.elementType(), given.elementType(), NewFields.child(path, "element"));
    }
    if (stored instanceof MapType map && incoming instanceof MapType given) {
      return pairs(map.valueType(), given.valueType(), NewFields.child(path, "value"));
    }
    return Stream.of(new Pair(path, stored, incoming, null));
  }

  private static Stream<Pair> pairs(
      @Nullable StructField stored, StructField incoming, List<String> parent) {
    if (stored != null) {
      return pairs(stored.dataType(), incoming.dataType(), NewFields.child(parent, stored.name()));
    }
    String comment = incoming.getComment().isDefined() ? incoming.getComment().get() : null;
    return Stream.of(
        new Pair(NewFields.child(parent, incoming.name()), null, incoming.dataType(), comment));
  }
}
