package dev.winnow.spark.key;

import static dev.winnow.spark.Profiles.readStep;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.SharedCache;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrientationTest {
  private static final String COLUMNS =
      "id BIGINT, ts TIMESTAMP NOT NULL, kind STRING, n INT, a BIGINT, b BIGINT, text STRING";
  private static final String ROWS =
      "SELECT id, timestamp_seconds(id) ts, concat('k', id % 5) kind, int(id % 100) n, -id a, xxhash64(id) b, sha2(string(id), 256) text";

  private static String loaded(String orientation) {
    String table =
        KeyedTables.create(
            COLUMNS, "primary_key = 'id', bucket_count = 2, orientation = '" + orientation + "'");
    sql("INSERT INTO %s %s FROM range(6000)", table, ROWS);
    return table;
  }

  private static List<File> files(String table, String suffix) {
    return List.copyOf(FileUtils.listFiles(location(table).toFile(), new String[] {suffix}, true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"row", "row,column"})
  void changesAndQueriesGiveWhatColumnsGive(String orientation) {
    List<String> tables = List.of(loaded(orientation), loaded("column"));
    for (String statement :
        List.of(
            "INSERT INTO {t} WITH (on_conflict = 'update') "
                + ROWS.replace("-id a", "id a")
                + " FROM range(5900, 6100, 3)",
            "DELETE FROM {t} WHERE n = 7 OR id = 12",
            "CREATE INDEX by_text ON {t} USING bloom_filter (text)",
            "ALTER TABLE {t} ALTER COLUMN n TYPE BIGINT",
            "ALTER TABLE {t} DROP COLUMN b",
            "ALTER TABLE {t} ADD COLUMN b STRING",
            "UPDATE {t} SET b = kind, n = n + 1 WHERE id BETWEEN 40 AND 60",
            "MERGE INTO {t} t USING (FROM range(55, 70)) s ON t.id = s.id WHEN MATCHED AND s.id > 65 THEN DELETE WHEN MATCHED THEN UPDATE SET a = 0")) {
      tables.forEach(table -> sql("%s", statement.replace("{t}", table)));
    }
    for (String query :
        List.of(
            "SELECT * FROM {t}",
            "SELECT * FROM {t} WHERE id IN (12, 13, 57, 5903)",
            "SELECT kind, count(b), sum(n), max(text) FROM {t} GROUP BY kind",
            "SELECT * FROM {t} ORDER BY text LIMIT 5",
            "SELECT * FROM {t} WHERE text = sha2('99', 256)")) {
      SharedSpark.assertSameRows(query, tables.get(0), tables.get(1));
    }
  }

  @Test
  void aRowTableHasAvroFilesInKeyOrderAndReadsOneBlockForAKey() {
    String table = loaded("row");
    String lookup = "SELECT * FROM " + table + " WHERE id = 4321";
    assertThat(files(table, "parquet")).isEmpty();
    assertThat(Tables.rows("SELECT DISTINCT right(file_path, 5) FROM %s.files", table))
        .isEqualTo("[.avro]");
    assertThat(
            sql(
                "SELECT * FROM (SELECT id, lag(id) OVER (PARTITION BY _file ORDER BY _pos) p FROM %s) WHERE p > id",
                table))
        .isEmpty();
    assertThat(explain(lookup)).contains("Storage: [row]");
    assertThat(readStep(lookup).<Long>getAs("rows")).isBetween(1L, 100L);

    List<Row> expected = sql(lookup);
    files(table, "index").forEach(FileUtils::deleteQuietly);
    SharedCache.clear();
    assertThat(sql(lookup)).hasSize(1).isEqualTo(expected);
  }

  @Test
  void aHybridTableReadsRowsForLookupsAndColumnsForScans() throws IOException {
    String table = loaded("Column, ROW,");
    String lookup = "SELECT * FROM " + table + " WHERE id = 4321";
    assertThat(files(table, "rows")).hasSameSizeAs(files(table, "parquet"));
    assertThat(explain(lookup)).contains("Storage: [row]");
    assertThat(readStep(lookup).<String>getAs("detail")).endsWith("from row storage");
    assertThat(readStep(lookup).<Long>getAs("rows")).isBetween(1L, 100L);
    for (String query :
        List.of(
            "SELECT * FROM %s",
            "SELECT sum(a) FROM %s WHERE id < 900", "SELECT n FROM %s WHERE id = 3")) {
      assertThat(explain(query.formatted(table))).contains("Storage: [column]");
    }

    List<Row> expected = sql(lookup);
    for (File sidecar : files(table, "rows")) {
      byte[] bytes = Files.readAllBytes(sidecar.toPath());
      Arrays.fill(bytes, bytes.length / 4, bytes.length, (byte) 0);
      Files.write(sidecar.toPath(), bytes);
    }
    assertThat(sql(lookup)).hasSize(1).isEqualTo(expected);
    assertThat(readStep(lookup).<Long>getAs("rows")).isGreaterThan(500);
    files(table, "rows").forEach(FileUtils::deleteQuietly);
    SharedCache.clear();
    assertThat(sql(lookup)).isEqualTo(expected);
  }

  @Test
  void compactionMovesFilesToANewOrientation() {
    String table = loaded("column");
    String lookup = "SELECT *, _row_id FROM " + table + " WHERE id IN (1, 4321)";
    List<Row> expected = sql(lookup);
    for (String orientation : List.of("row", "row,column", "column")) {
      sql(
          "ALTER TABLE %s SET TBLPROPERTIES (orientation = '%s', segment_key = '')",
          table, orientation);
      assertThat(sql(lookup)).hasSameElementsAs(expected);
      sql("CALL winnow.system.compact('%s')", table);
      assertThat(sql(lookup)).hasSameElementsAs(expected);
      assertThat(explain(lookup).contains("Storage: [row]"))
          .isEqualTo(!orientation.equals("column"));
      assertThat(sql("CALL winnow.system.verify('%s')", table)).isEmpty();
    }
  }

  @Test
  void aFailedWriteLeavesNoRowSidecar() {
    String table = loaded("row,column");
    List<File> before = files(table, "rows");
    assertThatThrownBy(() -> sql("INSERT INTO %s %s FROM range(3)", table, ROWS))
        .hasMessageContaining("on_conflict");
    assertThat(files(table, "rows")).containsExactlyInAnyOrderElementsOf(before);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      segment_key = 'ts'                      | segment_key: row storage cuts files by the primary key
      clustering_key = 'n'                    | order of the primary key (id), not of "n"
      clustering_key = 'id:desc'              | leave clustering_key out, or set orientation to 'row,column'
      bitmap_columns = 'kind:auto'            | bitmap_columns: row storage cannot have it on column "kind"
      dictionary_encoding_columns = 'n'       | dictionary_encoding_columns: row storage cannot
      compression = 'lz4'                     | has no LZ4
      """)
  void whatRowsCannotServeIsRefused(String property, String message) {
    assertThatThrownBy(
            () ->
                KeyedTables.create(COLUMNS, "primary_key = 'id', orientation = 'row', " + property))
        .hasMessageContaining(message);
    String hybrid =
        KeyedTables.create(COLUMNS, "primary_key = 'id', orientation = 'row,column', " + property);
    assertThat(sql("SELECT * FROM %s", hybrid)).isEmpty();
    String table = KeyedTables.create(COLUMNS, "primary_key = 'id', orientation = 'row'");
    assertThatThrownBy(() -> sql("ALTER TABLE %s SET TBLPROPERTIES (%s)", table, property))
        .hasMessageContaining(property.split(" ", -1)[0]);
  }

  @Test
  void statementsAndOptionsKnowTheProperty() {
    assertThatThrownBy(() -> KeyedTables.create(COLUMNS, "orientation = 'rows'"))
        .hasMessageContaining("use 'column', 'row' or 'row,column'");
    assertThatThrownBy(() -> KeyedTables.create(COLUMNS, "orientation = 'row,column'"))
        .hasMessageContaining("needs a primary key");
    String table =
        KeyedTables.create(
            COLUMNS, "primary_key = 'id', orientation = 'row', bitmap_columns = 'kind:off'");
    String like = freshTable();
    String again = freshTable();
    sql("CREATE TABLE %s LIKE %s", like, table);
    sql("%s", sql("SHOW CREATE TABLE %s", table).get(0).getString(0).replace(table, again));
    for (String each : List.of(table, like, again)) {
      assertThat(Tables.rows("SHOW TBLPROPERTIES %s", each))
          .contains(
              "[orientation,row]",
              "[segment_key,]",
              "[bitmap_columns,]",
              "[dictionary_encoding_columns,]");
    }
    assertThat(Tables.rows("DESCRIBE EXTENDED %s", table)).containsPattern("orientation.row");

    String path = SharedSpark.freshPath().toString();
    spark()
        .range(9)
        .write()
        .format("winnow")
        .option("primary_key", "id")
        .option("orientation", "row")
        .save(path);
    assertThat(explain("SELECT * FROM winnow.`" + path + "`")).contains("Storage: [row]");
    assertThatThrownBy(
            () ->
                spark()
                    .range(9, 10)
                    .write()
                    .format("winnow")
                    .option("orientation", "column")
                    .mode("append")
                    .save(path))
        .hasMessageContaining("orientation is 'row', not 'column'");
  }
}
