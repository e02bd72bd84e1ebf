package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Manifests hold partition values in the type that the column had when they were written. */
class WidenedPartitionTest {
  private final String table = freshTable();

  @BeforeEach
  void createWithADeletedRow() {
    sql(
        "CREATE TABLE %s (id INT PRIMARY KEY, p INT, v INT) USING winnow PARTITIONED BY (p) TBLPROPERTIES (bucket_count = 1, on_conflict = 'update')",
        table);
    sql("INSERT INTO %s VALUES (1, 1, 1), (2, 1, 2), (3, 2, 3), (4, 1, 4)", table);
    sql("DELETE FROM %s WHERE id = 4", table);
    assertThat(rows("SELECT id FROM " + table)).isEqualTo("[1] [2] [3]");
  }

  @Test
  void rowsOfOlderFilesCanBeChanged() {
    sql("ALTER TABLE %s ALTER COLUMN p TYPE BIGINT", table);
    sql("DELETE FROM %s WHERE id = 1", table);
    sql("INSERT INTO %s VALUES (3, 1, 9)", table);
    sql("CALL winnow.system.compact('%s')", table);

    assertThat(rows("SELECT * FROM " + table)).isEqualTo("[2,1,2] [3,1,9]");
    assertThat(rows("SELECT partition FROM %s.files", table)).isEqualTo("[p=1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INSERT INTO %s WITH (mergeSchema = true) BY NAME %s | [1,1,9] [2,1,2] [3,2,3]",
        "INSERT OVERWRITE %s WITH (mergeSchema = true, partitionOverwriteMode = 'dynamic') BY NAME %s | [1,1,9] [3,2,3]",
        "MERGE WITH SCHEMA EVOLUTION INTO %s t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * | [1,1,9] [2,1,2] [3,2,3]"
      })
  void theWriteThatWidensItCanReplaceRows(String statement, String expected) {
    sql(statement, table, "SELECT 1 id, 1L p, 9 v");

    assertThat(rows("SELECT * FROM " + table)).isEqualTo(expected);
    assertThat(rows("SELECT DISTINCT typeof(p) FROM " + table)).isEqualTo("[bigint]");
  }
}
