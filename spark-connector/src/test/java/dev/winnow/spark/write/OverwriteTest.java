package dev.winnow.spark.write;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OverwriteTest {
  private static final Map<String, String> DYNAMIC =
      Map.of("spark.sql.sources.partitionOverwriteMode", "DYNAMIC");
  private static final String OLD =
      "SELECT id k, 'old' text, CAST(nullif(id % 4, 3) AS INT) p FROM range(200)";
  private static final String NEW = "SELECT 1L k, 'new' text, 1 p";

  /** The ways in which a write with options reaches a table that exists. */
  enum Way {
    SAVE,
    SAVE_AS_TABLE,
    INSERT_INTO,
    WRITE_TO,
    SQL
  }

  private String table;

  @BeforeEach
  void createTable() {
    table = freshTable();
    sql(
        "CREATE TABLE %s USING winnow PARTITIONED BY (p) TBLPROPERTIES ('distribution_key'='k', 'bucket_count'='3') AS %s",
        table, OLD);
  }

  @ParameterizedTest
  @EnumSource
  void aOneRowRerunReplacesItsPartitionInEveryBucket(Way way) {
    write(way, true, NEW, Map.of("partitionOverwriteMode", "dynamic"));
    assertReplaced("p = 1", NEW);
    if (way != Way.WRITE_TO) {
      withSettings(
          DYNAMIC,
          () -> write(way, true, "SELECT 3L k, 'new' text, CAST(NULL AS INT) p", Map.of()));
      assertReplaced("p = 1 OR p IS NULL", NEW + " UNION ALL SELECT 3, 'new', NULL");
    }
  }

  @ParameterizedTest
  @EnumSource
  void replaceWhereRemovesExactlyItsRowsAndRefusesOthers(Way way) {
    Map<String, String> options = Map.of("replaceWhere", "K between 0 and 20 AND p <> 0");
    assertThatThrownBy(
            () -> write(way, true, "SELECT 3L k, 'new' text, CAST(NULL AS INT) p", options))
        .hasMessageContainingAll("{3, null}", "K between 0 and 20");
    assertSameRows("SELECT * FROM {t}", table, "(" + OLD + ")");

    write(way, true, NEW, options);
    assertReplaced("k <= 20 AND p <> 0", NEW);
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionIsTakenOnce(Way way) {
    write(
        way, false, NEW, Map.of("txnAppId", "job", "txnVersion", "5", "userMetadata", "first run"));
    write(way, false, NEW, Map.of("txnAppId", "job", "txnVersion", "5"));
    write(way, true, NEW, Map.of("TXNAPPID", "job", "txnversion", "4"));
    assertReplaced("false", NEW);
    assertThat(sql("SELECT * FROM %s.snapshots", table))
        .hasSize(2)
        .anyMatch(row -> row.toString().contains("first run"));

    write(way, false, NEW, Map.of("txnAppId", "other", "txnVersion", "5"));
    assertReplaced("false", NEW + " UNION ALL " + NEW);
  }

  @ParameterizedTest
  @EnumSource
  void mergeSchemaAddsColumnsTogetherWithTheRows(Way way) {
    Map<String, String> options = Map.of("mergeSchema", "true");
    assertThatThrownBy(
            () ->
                write(
                    way,
                    false,
                    "SELECT id k, 'new' text, 1 p, 1 DIV id more FROM range(2)",
                    options))
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(spark().table(table).columns()).containsExactly("k", "text", "p");

    write(way, false, NEW + ", 7Y more", options);
    assertSameRows(
        "SELECT * FROM {t}",
        table,
        "(SELECT *, NULL more FROM (" + OLD + ") UNION ALL " + NEW + ", 7Y)");
  }

  @ParameterizedTest
  @EnumSource
  void aMisspeltOptionIsRefusedBeforeAnythingIsRemoved(Way way) {
    assertThatThrownBy(() -> write(way, true, NEW, Map.of("replace_where", "p = 1")))
        .hasMessageContaining("replaceWhere");
    assertThatThrownBy(() -> write(way, true, NEW, Map.of("partitionOverwriteMode", "dinamic")))
        .hasMessageContaining("dynamic or static");
    assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(200L);
  }

  @Test
  void insertOverwriteReplacesTheNamedPartitionOrTheTable() {
    sql("INSERT OVERWRITE %s PARTITION (p = 1) VALUES (1, 'new')", table);
    assertReplaced("p = 1", NEW);
    sql("INSERT OVERWRITE %s PARTITION (p = NULL) SELECT 1, 'none' WHERE false", table);
    assertReplaced("p = 1 OR p IS NULL", NEW);
    sql("INSERT OVERWRITE %1$s SELECT * FROM %1$s WHERE text = 'new'", table);
    assertReplaced("true", NEW);
    sql("TRUNCATE TABLE %s", table);
    assertThat(sql("SELECT * FROM %s.files", table)).isEmpty();
  }

  @Test
  void optionsOverruleTheSessionsDynamicMode() {
    withSettings(DYNAMIC, () -> write(Way.INSERT_INTO, true, NEW, Map.of("replaceWhere", "k < 9")));
    assertReplaced("k < 9", NEW);
    withSettings(
        DYNAMIC,
        () -> write(Way.INSERT_INTO, true, NEW, Map.of("partitionOverwriteMode", "static")));
    assertReplaced("true", NEW);
  }

  @Test
  void aDynamicOverwriteRefusesAPartitionThatOtherValuesMayShare() {
    String texts = freshTable();
    sql("CREATE TABLE %s (k INT, p STRING) USING winnow PARTITIONED BY (p)", texts);
    sql("INSERT INTO %s VALUES (1, CAST(X'FE' AS STRING))", texts);

    assertThatThrownBy(
            () ->
                withSettings(
                    DYNAMIC,
                    () -> sql("INSERT OVERWRITE %s VALUES (2, CAST(X'FF' AS STRING))", texts)))
        .hasMessageContaining("invalid UTF-8");
    assertThat(scalar("SELECT hex(p) FROM %s", texts)).isEqualTo("FE");
  }

  @Test
  void anyDeterministicConditionNamesRows() throws NoSuchTableException {
    String condition = "length(concat(text, k)) = 4 OR regexp_like(CAST(k AS STRING), '7$')";
    spark().sql(NEW).writeTo(table).overwrite(expr(condition));
    assertReplaced(condition, NEW);
    assertThatThrownBy(() -> write(Way.SAVE, true, NEW, Map.of("replaceWhere", "rand() < 0.5")))
        .hasMessageContaining("deterministic");
  }

  @Test
  void aDynamicOverwriteWorksWithoutTheExtensionsRule() throws NoSuchTableException {
    SharedSpark.withoutExtensions()
        .sql("SELECT id k, 'new' text, 1 p FROM range(0, 50, 1, 5)")
        .writeTo(table)
        .overwritePartitions();

    assertReplaced("p = 1", "SELECT id, 'new', 1 FROM range(50)");
    assertThat(scalar("SELECT count(*) FROM %s.files", table)).isEqualTo(4 * 3L);
  }

  @Test
  void deleteDropsWholeFilesAndMarksOtherRows() {
    sql("DELETE FROM %s WHERE p = 0 OR k IN (1, 2, 3)", table);

    assertReplaced("p = 0 OR k IN (1, 2, 3)", NEW + " WHERE false");
    assertThat(scalar("SELECT count(*) FROM %s.files", table)).isEqualTo(3 * 3L);
  }

  @Test
  void conditionsCompareCharAndCollatedColumnsAsQueriesDo() {
    String padded = freshTable();
    sql("CREATE TABLE %s (k INT, c CHAR(4), u STRING COLLATE UTF8_LCASE) USING winnow", padded);
    sql(
        "INSERT INTO %s VALUES (1, 'a', 'x'), (2, 'b', 'x'), (3, 'c', 'x'), (4, 'd', 'Y'), (5, 'e', 'x'), (6, 'f', 'x')",
        padded);
    sql("INSERT OVERWRITE %s WITH (replaceWhere = \"c = 'a'\") VALUES (7, 'a', 'x')", padded);
    sql("INSERT INTO %s REPLACE WHERE c = 'b' VALUES (8, 'b', 'x')", padded);
    sql("DELETE FROM %s AS t WHERE t.c = 'c' OR u = 'y' OR concat(k, upper(u)) = '5X'", padded);

    assertThat(sql("SELECT k FROM %s", padded))
        .extracting(row -> row.getInt(0))
        .containsExactlyInAnyOrder(6, 7, 8);
    sql("DELETE FROM %s", padded);
    assertThat(sql("SELECT k FROM %s", padded)).isEmpty();
  }

  @Test
  void aCachedTableShowsWhatWasDeletedAndOverwritten() {
    sql("CACHE TABLE %s", table);
    sql("DELETE FROM %s WHERE K BETWEEN 0 AND 49", table);
    assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(150L);
    sql("INSERT INTO %s REPLACE WHERE k + 1 BETWEEN 1 AND 100 %s", table, NEW);
    assertReplaced("k < 100", NEW);
    sql("UNCACHE TABLE %s", table);
  }

  private void assertReplaced(String condition, String added) {
    assertSameRows(
        "SELECT * FROM {t}",
        table,
        "(SELECT * FROM (%s) WHERE (%s) IS NOT TRUE UNION ALL %s)"
            .formatted(OLD, condition, added));
  }

  private void write(Way way, boolean overwrite, String query, Map<String, String> options) {
    Dataset<Row> rows = spark().sql(query);
    var writer =
        rows.write().format("winnow").mode(overwrite ? "overwrite" : "append").options(options);
    switch (way) {
      case SAVE -> writer.save(location(table).toString());
      case SAVE_AS_TABLE -> writer.partitionBy("p").saveAsTable(table);
      case INSERT_INTO -> writer.insertInto(table);
      case WRITE_TO -> {
        try {
          if (overwrite) {
            rows.writeTo(table).options(options).overwrite(expr("true"));
          } else {
            rows.writeTo(table).options(options).append();
          }
        } catch (NoSuchTableException e) {
          throw new AssertionError(e);
        }
      }
      case SQL -> {
        var pairs =
            options.entrySet().stream()
                .map(option -> "'%s' = '%s'".formatted(option.getKey(), option.getValue()));
        String with = options.isEmpty() ? "" : "WITH (" + String.join(", ", pairs.toList()) + ")";
        sql("INSERT %s %s %s %s", overwrite ? "OVERWRITE" : "INTO", table, with, query);
      }
    }
  }
}
