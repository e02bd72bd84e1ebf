package dev.winnow.spark.types;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds the changes that the write option {@code mergeSchema} asks for. */
public final class SchemaMerge {
  private SchemaMerge() {}

  /** Additions and widenings only. Any other difference is left for Spark to cast or refuse. */
  public static List<TableChange> changes(StructType table, StructType incoming) {
    List<TableChange> changes = new ArrayList<>();
    collect(table, incoming, List.of(), changes);
    return changes;
  }

  private static void collect(
      DataType stored, DataType incoming, List<String> path, List<TableChange> changes) {
    if (stored instanceof StructType struct && incoming instanceof StructType given) {
      Map<String, StructField> known = new TreeMap<>(SchemaEditor.nameOrder());
      Arrays.stream(struct.fields()).forEach(field -> known.put(field.name(), field));
      for (StructField field : given.fields()) {
        StructField match = known.get(field.name());
        if (match != null) {
          collect(match.dataType(), field.dataType(), NewFields.child(path, match.name()), changes);
        } else {
          String comment = field.getComment().isDefined() ? field.getComment().get() : null;
          changes.add(
              TableChange.addColumn(
                  NewFields.child(path, field.name()).toArray(String[]::new),
                  field.dataType().asNullable(),
                  true,
                  comment));
        }
      }
    } else if (stored instanceof ArrayType array && incoming instanceof ArrayType given) {
      collect(array.elementType(), given.elementType(), NewFields.child(path, "element"), changes);
    } else if (stored instanceof MapType map && incoming instanceof MapType given) {
      collect(map.valueType(), given.valueType(), NewFields.child(path, "value"), changes);
    } else if (!(stored instanceof StringType) && Widening.isWider(stored, incoming)) {
      // A DataFrame's strings are all unbounded, which is no wish to lift a VARCHAR's limit.
      changes.add(TableChange.updateColumnType(path.toArray(String[]::new), incoming));
    }
  }
}
