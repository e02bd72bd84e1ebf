package dev.winnow.spark;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.sql;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own Parquet readers, which skip by our statistics, see the rows that were written. */
class PlainParquetTest {
  private static final String ROWS =
      """
      SELECT id, CAST(id DIV 700 AS INT) AS run, id % 3 = 0 AS flag,
        IF(id % 7 = 0, NULL, concat('v', id % 11)) AS word,
        concat(repeat('é', 40), id) AS long_text, CAST(NULL AS STRING) AS nothing,
        CAST(id / 7 AS DECIMAL(9, 2)) AS small, CAST(-id % 50 AS DECIMAL(25, 3)) AS wide,
        IF(id = 3000, double('NaN'), -id / 3D) AS real, CAST(id % 5 AS FLOAT) AS single,
        date_from_unix_date(CAST(id AS INT)) AS day, timestamp_seconds(id) AS instant,
        IF(id % 5 = 0, NULL, named_struct('xs', array(id, NULL), 'm', map('k', id % 4))) AS nested,
        parse_json(concat('{"a":', id, '}')) AS doc
      FROM range(5000)
      """;
  private static final String COLUMNS = "* EXCEPT (doc, nested), to_json(doc), to_json(nested)";
  private static final List<String> FILTERS =
      List.of(
          "true",
          "id BETWEEN 2040 AND 2050",
          "word = 'v3' AND run = 4",
          "word IS NULL",
          "long_text = concat(repeat('é', 40), 4999)",
          "small > 700 AND wide < -48",
          "real > 0",
          "real = 0 OR single = 0");

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void sparksParquetReaderReadsTheDataFiles(String vectorized) {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s USING winnow AS %s", table, ROWS);
    String files = "parquet.`" + SharedSpark.location(table).resolve("data") + "`";

    SharedSpark.withSettings(
        Map.of(
            "spark.sql.parquet.enableVectorizedReader",
            vectorized,
            "spark.sql.parquet.filterPushdown",
            "true"),
        () -> {
          for (String filter : FILTERS) {
            assertSameRows(
                "SELECT " + COLUMNS + " FROM {t} WHERE " + filter, files, "(" + ROWS + ")");
          }
        });
  }
}
