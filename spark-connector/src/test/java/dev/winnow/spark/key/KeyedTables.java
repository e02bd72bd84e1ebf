package dev.winnow.spark.key;

import static dev.winnow.spark.SharedSpark.spark;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.catalog.Tables;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes and reads the tables of this package's tests. */
final class KeyedTables {
  private KeyedTables() {}

  static String create(String columns, String properties) {
    return Tables.create(
        "(%s) USING winnow %s"
            .formatted(columns, properties.isEmpty() ? "" : "TBLPROPERTIES (" + properties + ")"));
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
    return Profiles.steps(query).stream()
        .collect(Collectors.toMap(row -> row.getAs("step"), row -> row.getAs("rows")));
  }
}
