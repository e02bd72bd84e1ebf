package dev.winnow.spark.ddl;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.catalog.Tables;
import dev.winnow.spark.catalog.WinnowTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaChangeTest {
  private final String table = freshTable();

  private void alter(String... changes) {
    String files = rows("SELECT file_path FROM %s.files", table);
    for (String change : changes) {
      sql("ALTER TABLE " + table + " " + change);
    }
    assertThat(rows("SELECT file_path FROM %s.files", table)).isEqualTo(files);
  }

  @Test
  void aColumnMayHaveTheNameOfAPartitionTransform() {
    String named = freshTable();
    sql(
        "CREATE TABLE %s (k INT, ts DATE, ts_day INT) USING winnow PARTITIONED BY (days(ts), bucket(2, k))",
        named);
    sql("INSERT INTO %s VALUES (1, DATE '2026-01-01', 1)", named);
    sql("ALTER TABLE %s ADD COLUMN k_bucket INT", named);
    sql("INSERT INTO %s VALUES (1, DATE '2026-01-02', 2, 3)", named);
    assertThat(rows("SELECT ts_day, k_bucket FROM %s WHERE k = 1 AND ts < '2026-01-03'", named))
        .isEqualTo("[1,null] [2,3]");
  }

  @Test
  void keysAndIndexesFollowARenameAndAnOldNameStartsEmpty() {
    sql(
        "CREATE TABLE %s (a INT, b STRING, INDEX i b TYPE bloom_filter) TBLPROPERTIES (distribution_key = 'a', bitmap_columns = 'b')",
        table);
    sql("INSERT INTO %s VALUES (1, 'x'), (2, 'y')", table);
    alter("RENAME COLUMN a TO `k.1`", "RENAME COLUMN b TO a");
    assertThat(rows("SELECT * FROM %s WHERE `k.1` = 1 AND a = 'x'", table)).isEqualTo("[1,x]");
    assertThat(explain("SELECT * FROM %s WHERE `k.1` = 1 AND a = 'x'", table))
        .contains("Bucket Filter", "Bitmap Filter", "Index Filter: i");

    alter("DROP COLUMN a", "ADD COLUMN a STRING FIRST");
    assertThat(rows("SELECT * FROM %s WHERE a = 'x'", table)).isEmpty();
    assertThat(rows("SELECT * FROM %s WHERE a IS NULL", table)).isEqualTo("[null,1] [null,2]");
  }

  @Test
  void wideningAKeyStartsALayoutAndBothAreSearched() {
    sql(
        "CREATE TABLE %s (k INT, d DECIMAL(9, 2), f FLOAT, p TINYINT) PARTITIONED BY (p) TBLPROPERTIES (distribution_key = 'k', bucket_count = 4, clustering_key = 'd', bitmap_columns = 'd,f')",
        table);
    sql("INSERT INTO %s SELECT id, id, id, 1 FROM range(40)", table);
    alter(
        "ALTER COLUMN k TYPE BIGINT",
        "ALTER COLUMN d TYPE DECIMAL(30, 2)",
        "ALTER COLUMN f TYPE DOUBLE",
        "ALTER COLUMN p TYPE BIGINT");
    sql("INSERT INTO %s SELECT id, id, id, 1 FROM range(40)", table);

    assertThat(rows("SELECT DISTINCT layout_id FROM %s.files", table)).isEqualTo("[0] [2]");
    assertThat(rows("SHOW PARTITIONS %s", table)).isEqualTo("[p=1]");
    for (String filter : List.of("k = 7", "k = 8 AND p = 1", "k = 9", "d = 7", "f = 7")) {
      assertThat(scalar("SELECT count(*) FROM %s WHERE %s", table, filter))
          .as(filter)
          .isEqualTo(2L);
    }
  }

  @Test
  void nestedFieldsChangeLikeColumns() {
    sql(
        "CREATE TABLE %s (s STRUCT<a INT, b INT>, l ARRAY<STRUCT<a INT, b INT>>, m MAP<INT, INT>)",
        table);
    sql("INSERT INTO %s VALUES (struct(1, 2), array(struct(3, 4)), map(5, 6))", table);
    alter(
        "ADD COLUMN s.c STRING AFTER a",
        "ALTER COLUMN s.b FIRST",
        "RENAME COLUMN s.a TO z",
        "DROP COLUMN l.element.a",
        "ADD COLUMN l.element.a DATE",
        "ALTER COLUMN m.value TYPE BIGINT",
        "ALTER COLUMN s.z COMMENT 'zed'");
    assertThat(
            scalar(
                "SELECT to_json(struct(*), map('ignoreNullFields', 'false')) FROM %s WHERE s.z = 1",
                table))
        .isEqualTo(
            "{\"s\":{\"b\":2,\"z\":1,\"c\":null},\"l\":[{\"b\":4,\"a\":null}],\"m\":{\"5\":6}}");
    assertThat((String) scalar("SHOW CREATE TABLE %s", table))
        .contains("COMMENT 'zed'", "MAP<INT, BIGINT>");
  }

  @Test
  void olderRowsKeepTheDefaultThatTheirColumnWasAddedWith() {
    sql("CREATE TABLE %s AS SELECT 1 AS a", table);
    alter(
        "ADD COLUMNS (b TINYINT NOT NULL DEFAULT 7, c STRING DEFAULT 'x', d DECIMAL(20, 1) DEFAULT 1.5, e DATE DEFAULT DATE '2026-01-01')",
        "ALTER COLUMN c SET DEFAULT 'y'",
        "ALTER COLUMN d DROP DEFAULT",
        "ALTER COLUMN b TYPE BIGINT",
        "ALTER COLUMN a SET DEFAULT 2");
    sql("INSERT INTO %s (b) VALUES (8)", table);
    assertThat(rows("SELECT * FROM %s", table))
        .isEqualTo("[1,7,x,1.5,2026-01-01] [2,8,y,null,2026-01-01]");
    assertThat(rows("SELECT a FROM %s WHERE c = 'x' AND b = 7", table)).isEqualTo("[1]");
  }

  @Test
  void aPartitionColumnCanBeRenamed() {
    sql("CREATE TABLE %s PARTITIONED BY (p) AS SELECT 1 AS a, 2 AS p", table);
    alter("RENAME COLUMN p TO q", "ADD COLUMN p STRING");
    sql("INSERT INTO %s PARTITION (q = 3) VALUES (4, 'x')", table);
    assertThat(rows("SHOW PARTITIONS %s", table)).isEqualTo("[q=2] [q=3]");
    assertThat(rows("SELECT * FROM %s WHERE q = 2 OR p = 'x'", table))
        .isEqualTo("[1,2,null] [4,3,x]");
  }

  @Test
  void replaceColumnsIsRefusedBecauseItWouldLoseEveryValue() {
    sql("CREATE TABLE %s AS SELECT 1 AS a, 'x' AS b", table);
    for (String columns : List.of("a INT, b STRING, c INT", "a BIGINT", "z INT")) {
      assertThatThrownBy(() -> alter("REPLACE COLUMNS (" + columns + ")"))
          .hasMessageContainingAll(
              "REPLACE COLUMNS would drop every column", "ADD COLUMN", "REPLACE TABLE");
    }
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1,x]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      DROP COLUMN k                           | distribution_key
      DROP COLUMN s                           | clustering_key
      DROP COLUMN p                           | PARTITIONED BY
      DROP COLUMN t.only                      | the only one left
      ALTER COLUMN k TYPE DOUBLE              | without a rewrite
      ALTER COLUMN k TYPE STRING              | without a rewrite
      ADD COLUMN n INT NOT NULL               | give it a DEFAULT
      ADD COLUMN n DOUBLE DEFAULT double('inf') | SET DEFAULT
      SET LOCATION '/elsewhere'               | cannot move
      """)
  void aChangeThatWouldNeedARewriteIsRefused(String change, String reason) {
    sql(
        "CREATE TABLE %s (k INT, p INT, s STRUCT<c INT>, t STRUCT<only INT>) PARTITIONED BY (p) TBLPROPERTIES (distribution_key = 'k', clustering_key = 's.c')",
        table);
    WinnowTable before = Tables.load(table);
    assertThatThrownBy(() -> alter(change)).hasMessageContaining(reason);
    assertThat(Tables.load(table)).isEqualTo(before);
  }
}
