package dev.winnow.spark.write;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.write.RowCondition;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.types.SparkTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The write option {@code delete_when}, which names the incoming rows that delete their key. Its
 * condition may read columns that the table lacks, and a delete needs no value but its key's.
 */
public final class ChangeFeed {
  private ChangeFeed() {}

  /** The table's columns, all nullable, and then those incoming ones that the condition needs. */
  public static StructType columns(TableVersion table, StructType incoming, String condition) {
    StructType stored = SparkTypes.toSpark(table);
    Set<String> extra = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    extra.addAll(RowCondition.names(condition));
    Arrays.stream(stored.fieldNames()).forEach(extra::remove);
    return new StructType(
        Stream.concat(
                Arrays.stream(stored.fields()),
                Arrays.stream(incoming.fields()).filter(field -> extra.contains(field.name())))
            .map(field -> new StructField(field.name(), field.dataType(), true, field.metadata()))
            .toArray(StructField[]::new));
  }

  /** The table's columns of the rows, and one more, which is true for a delete and else false. */
  static Dataset<Row> markDeletes(Dataset<Row> rows, String condition, TableVersion table) {
    if (table.primaryKey() == null) {
      throw new IllegalArgumentException(
          "delete_when deletes rows by their primary key, and this table has none; use DELETE or MERGE instead");
    }
    List<Column> columns = new ArrayList<>();
    Column isDelete = functions.when(functions.expr(condition), true);
    for (Types.NestedField field : table.schema().columns()) {
      Column column = functions.col(SqlText.name(field.name()));
      columns.add(column);
      if (field.isRequired()) {
        String problem =
            "A written row that is no delete has NULL in the NOT NULL column \"%s\""
                .formatted(field.name());
        isDelete = isDelete.when(column.isNull(), functions.raise_error(functions.lit(problem)));
      }
    }
    columns.add(isDelete.otherwise(false));
    return rows.select(columns.toArray(Column[]::new));
  }
}
