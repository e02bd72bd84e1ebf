package dev.winnow.spark.key;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;

import dev.winnow.spark.ddl.SqlText;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes and reads the tables of this package's tests. */
final class KeyedTables {
  private KeyedTables() {}

  static String create(String columns, String properties) {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (%s) USING winnow %s",
        table, columns, properties.isEmpty() ? "" : "TBLPROPERTIES (" + properties + ")");
    return table;
  }

  /** All rows as text, in the order of that text. */
  static List<String> rows(String from) {
    return spark().sql("SELECT * FROM " + from).collectAsList().stream()
        .map(row -> row.mkString(","))
        .sorted()
        .toList();
  }

  /** The rows that are left after each step of a query. */
  static Map<String, Long> profile(String query) {
    return sql("CALL winnow.system.profile(%s)", SqlText.string(query)).stream()
        .collect(Collectors.toMap(row -> row.getAs("step"), row -> row.getAs("rows")));
  }

  /** The rows that the current snapshot inserted, replaced and deleted. */
  static String counts(String table) {
    return rows("(SELECT rows_inserted, rows_replaced, rows_deleted FROM "
            + table
            + ".snapshots WHERE is_current)")
        .get(0);
  }
}
