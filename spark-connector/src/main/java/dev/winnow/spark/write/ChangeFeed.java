package dev.winnow.spark.write;

import dev.winnow.format.table.TableVersion;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;

/** The write option {@code delete_when}, which names the incoming rows that delete their key. */
final class ChangeFeed {
  private ChangeFeed() {}

  /** The rows with one more column, which is true for a delete and else false. */
  static Dataset<Row> markDeletes(Dataset<Row> rows, String condition, TableVersion table) {
    if (table.primaryKey() == null) {
      throw new IllegalArgumentException(
          "delete_when deletes rows by their primary key, and this table has none; use DELETE or MERGE instead");
    }
    Column isDelete = functions.when(functions.expr(condition), true).otherwise(false);
    return rows.select(functions.col("*"), isDelete);
  }
}
