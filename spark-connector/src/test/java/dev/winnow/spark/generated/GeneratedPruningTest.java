package dev.winnow.spark.generated;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.reference;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.Storage;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.Profiles;
import dev.winnow.spark.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedPruningTest {
  private static final int ROWS = 9600;
  private static final String TABLE = freshTable();
  private static String reference;

  /** Twenty days around the end of summer time, in an order that gives bounds nothing. */
  @BeforeAll
  static void load() {
    sql(
        """
        CREATE TABLE %s (id BIGINT, ts TIMESTAMP, email STRING, line STRING,
          day DATE GENERATED ALWAYS AS (CAST(ts AS DATE)),
          shard INT GENERATED ALWAYS AS (pmod(hash(id), 1000)),
          folded STRING GENERATED ALWAYS AS (lower(email)),
          hundred BIGINT GENERATED ALWAYS AS (id DIV 100),
          words ARRAY<STRING> GENERATED ALWAYS AS (split(line, ' ')),
          INDEX folded_idx folded TYPE ngram, INDEX words_idx words TYPE bloom_filter(0.001))
        PARTITIONED BY (day)
        TBLPROPERTIES (distribution_key = 'shard', bucket_count = 2, bitmap_columns = 'hundred', index_granularity = 16,
          'generated.spark.sql.session.timeZone' = 'America/New_York')""",
        TABLE);
    sql(
        "INSERT INTO %s SELECT id, TIMESTAMP '2026-10-22 04:00:00Z' + make_dt_interval(0, 0, CAST(id * 7919 %% %d * 3 AS INT)),"
            + " concat('User', id, '@X.org'), concat('a w', id) FROM range(%2$d)",
        TABLE, ROWS);
    reference = reference("SELECT * FROM " + TABLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      America/New_York | CAST(ts AS DATE) = '2026-10-25'                     | Partition Filter | 480
      America/New_York | to_date(ts) IN ('2026-10-25', '2026-11-01')         | Partition Filter | 1000
      Asia/Tokyo       | CAST(ts AS DATE) = '2026-10-25'                     | Partition Filter | 960
      Asia/Tokyo       | ts >= '2026-11-10 12:00:00' OR ts < '2026-10-23'    | Partition Filter | 1500
      UTC              | ts BETWEEN '2026-11-01 05:30' AND '2026-11-01 06:30' | Partition Filter | 500
      UTC              | id = 77                                             | Bucket Filter    | 200
      UTC              | pmod(hash(id), 1000) = 5                            | Bucket Filter    | 400
      UTC              | id BETWEEN 250 AND 260                              | Bitmap Filter    | 700
      UTC              | id >= 9590                                          | Bitmap Filter    | 200
      UTC              | lower(email) LIKE '%user777@%'                      | Index Filter: folded_idx | 600
      UTC              | email = 'User777@X.org'                             | Index Filter: folded_idx | 600
      UTC              | array_contains(split(line, ' '), 'w777')            | Index Filter: words_idx  | 200
      """)
  void aFilterPrunesByAColumnThatItDoesNotName(
      String zone, String filter, String label, long mostRead) {
    withSettings(
        Map.of("spark.sql.session.timeZone", zone),
        () -> {
          String query = "SELECT * FROM " + TABLE + " WHERE " + filter;
          assertThat(sql(query)).isNotEmpty();
          assertSameRows("SELECT * FROM {t} WHERE " + filter, TABLE, reference);
          assertThat(explain(query)).contains(label);
          assertThat(Profiles.rowsRead(query)).isLessThanOrEqualTo(mostRead);
        });
  }

  @Test
  void anExpressionUnderOtherSettingsIsAnotherExpression() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (ts TIMESTAMP, s STRING, h INT GENERATED ALWAYS AS (hour(ts)), n INT GENERATED ALWAYS AS (CAST(s AS INT)))"
            + " PARTITIONED BY (h, n) TBLPROPERTIES ('generated.spark.sql.ansi.enabled' = 'false')",
        table);
    sql(
        "INSERT INTO %s VALUES (TIMESTAMP '2026-01-01 01:00:00Z', 'x'), (TIMESTAMP '2026-01-01 10:00:00Z', '1')",
        table);
    String byHour = "SELECT s FROM " + table + " WHERE hour(ts) = 10";
    String byNumber = "SELECT s FROM " + table + " WHERE CAST(s AS INT) = 1";

    assertThat(explain(byHour)).contains("Partition Filter: [h = 10]");
    withSettings(
        Map.of("spark.sql.session.timeZone", "Asia/Tokyo"),
        () -> assertThat(rows(byHour)).isEqualTo("[x]"));
    withSettings(
        Map.of("spark.sql.ansi.enabled", "false"),
        () -> assertThat(explain(byNumber)).contains("Partition Filter: [n = 1]"));
    assertThatThrownBy(() -> sql(byNumber)).hasMessageContaining("CAST_INVALID_INPUT");
  }

  @Test
  void aCountThatBitmapsAnswerStillReadsNothing() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (c STRING, h INT GENERATED ALWAYS AS (hash(c))) TBLPROPERTIES (bitmap_columns = 'c',"
            + " distribution_key = 'h', bucket_count = 2)",
        table);
    sql("INSERT INTO %s SELECT string(id %% 10) FROM range(20000)", table);
    String query = "SELECT count(*) FROM " + table + " WHERE c = '3'";
    assertThat(scalar(query)).isEqualTo(2000L);
    assertThat(Profiles.rowsRead(query)).isZero();
  }

  /** In St John's the clocks used to go back at 00:01, and so into the day before. */
  @Test
  void aRangeAcrossAClockThatGoesBackKeepsBothDays() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (ts TIMESTAMP, day DATE GENERATED ALWAYS AS (CAST(ts AS DATE))) PARTITIONED BY (day)"
            + " TBLPROPERTIES ('generated.spark.sql.session.timeZone' = 'America/St_Johns')",
        table);
    sql(
        "INSERT INTO %s VALUES (TIMESTAMP '2006-10-29 02:30:30Z'), (TIMESTAMP '2006-10-29 02:40:00Z')",
        table);
    assertThat(rows("SELECT string(day) FROM %s WHERE ts >= '2006-10-29 02:30:10'", table))
        .isEqualTo("[2006-10-28] [2006-10-29]");
    assertThat(rows("SELECT string(day) FROM %s WHERE ts < '2006-10-29 02:50:00'", table))
        .isEqualTo("[2006-10-28] [2006-10-29]");
  }

  @Test
  void aKeyAndASortedIndexAreFoundThroughTheirExpressions() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (s STRING, k STRING GENERATED ALWAYS AS (lower(s)), r STRING GENERATED ALWAYS AS (reverse(s)),"
            + " INDEX r_idx r TYPE sorted) TBLPROPERTIES (primary_key = 'k', bucket_count = 2)",
        table);
    sql("INSERT INTO %s SELECT concat('K', id) FROM range(5000)", table);
    assertThat(explain("SELECT * FROM %s WHERE lower(s) = 'k12'", table)).contains("Key Lookup");
    assertThat(explain("SELECT * FROM %s WHERE reverse(s) = '21K'", table))
        .contains("Index Scan: r_idx");
    assertThat(rows("SELECT k FROM %s WHERE reverse(s) = '21K'", table)).isEqualTo("[k12]");
    sql("DELETE FROM %s WHERE lower(s) <> 'k12'", table);
    assertThat(rows("SELECT s FROM %s", table)).isEqualTo("[K12]");
  }

  @Test
  void valuesOfAnotherEngineAreNotTrustedUntilTheyAreChecked() throws IOException {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a + 1)) CLUSTER BY (b)", table);
    sql("INSERT INTO %s VALUES (1)", table);
    addForeignFile(table, "(2, 3)");
    addForeignFile(table, "(3, 99), (4, 5)");
    String query = "SELECT * FROM " + table + " WHERE a + 1 = 4 OR a = 2";
    assertThat(rows(query)).isEqualTo("[2,3] [3,99]");
    assertThat(Profiles.rowsRead(query)).isEqualTo(3);
    assertThat(rows("CALL winnow.system.verify('%s')", table))
        .contains("generated,In 1 rows of another engine, column \"b\" is not a + 1");

    Row compacted = sql("CALL winnow.system.compact('%s')", table).get(0);
    assertThat(compacted.<Integer>getAs("files_removed")).isEqualTo(2);
    assertThat(compacted.<Integer>getAs("files_skipped")).isEqualTo(1);
    for (int i = 0; i < 17; i++) {
      sql("INSERT INTO %s VALUES (%d)", table, 10 + i);
    }
    assertThat(rows(query)).isEqualTo("[2,3] [3,99]");

    sql("UPDATE %s SET b = DEFAULT WHERE a = 3", table);
    assertThat(sql("CALL winnow.system.verify('%s')", table)).isEmpty();
    sql("CALL winnow.system.compact('%s')", table);
    assertThat(rows(query)).isEqualTo("[2,3] [3,4]");
    assertThat(rows("SELECT file_path FROM %s.files", table)).doesNotContain("other-");
  }

  @Test
  void aRowOfAnotherEngineOnWhichTheExpressionFailsIsReported() throws IOException {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a + 1)) CLUSTER BY (b)", table);
    sql("INSERT INTO %s VALUES (1)", table);
    addForeignFile(table, "(2147483647, 0), (4, 5)");

    assertThat(rows("CALL winnow.system.verify('%s')", table)).contains("generated,In 1 rows");
    Row compacted = sql("CALL winnow.system.compact('%s')", table).get(0);
    assertThat(compacted.<Integer>getAs("files_skipped")).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ansi.enabled=false | DATE | DATE '1970-01-06' | INT | datediff(a, 'epoch') | a = '1970-01-06' AND g = 5
      ansi.enabled=true | DATE | DATE '+999999-01-06' | TIMESTAMP | try_cast(a AS TIMESTAMP) | a > '2000-01-01'
      legacy.charVarcharAsString=true | CHAR(3) | 'x' | INT | length(a) | length(a) = 3
      """)
  void aRowIsFoundWhateverItsWriterWasSetTo(
      String setting, String input, String value, String type, String formula, String filter) {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (a %s, g %s GENERATED ALWAYS AS (%s)) CLUSTER BY (g)",
        table, input, type, formula);
    String[] parts = setting.split("=");
    withSettings(
        Map.of("spark.sql." + parts[0], parts[1]),
        () -> sql("INSERT INTO %s VALUES (%s)", table, value));

    assertThat(scalar("SELECT count(*) FROM %s WHERE %s", table, filter)).isEqualTo(1L);
  }

  @Test
  void settingsThatChangeHowTheTextIsReadAreRecorded() {
    String table = freshTable();
    withSettings(
        Map.of(
            "spark.sql.parser.escapedStringLiterals", "true",
            "spark.sql.timestampType", "TIMESTAMP_NTZ",
            "spark.sql.session.timeZone", "Asia/Tokyo"),
        () ->
            sql(
                "CREATE TABLE %s (s STRING, n BIGINT, digits STRING GENERATED ALWAYS AS (regexp_extract(s, '(\\d+)')),"
                    + " at TIMESTAMP_LTZ GENERATED ALWAYS AS (timestamp_seconds(n))) CLUSTER BY (at)",
                table));
    sql("INSERT INTO %s VALUES ('ab12', 5)", table);

    assertThat(rows("SELECT digits FROM %s WHERE n = 5", table)).isEqualTo("[12]");
  }

  @Test
  void partitionsThatAreTextsOrPartsOfADateAreSkippedByTheBoundsOfTheirInput() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (ts TIMESTAMP, ym STRING GENERATED ALWAYS AS (date_format(ts, 'yyyy-MM')),"
            + " d INT GENERATED ALWAYS AS (day(ts))) PARTITIONED BY (ym, d)",
        table);
    sql("INSERT INTO %s SELECT ts FROM %s", table, TABLE);
    String query = "SELECT * FROM {t} WHERE ts >= '2026-10-31 12:00' AND ts < '2026-11-01 12:00'";

    assertSameRows(query.replace("*", "ts"), table, reference);
    assertThat(Profiles.rowsRead(query.replace("{t}", table))).isEqualTo(2 * 480);
  }

  /** Commits, as Iceberg's own writers do, a file of a twin table whose columns are plain. */
  private static void addForeignFile(String table, String values) throws IOException {
    String twin = freshTable();
    sql("CREATE TABLE %s (a INT, b INT)", twin);
    sql("INSERT INTO %s VALUES %s", twin, values);
    DataFile written = LiveFiles.of(Tables.load(twin).readVersion()).get(0).data();
    Path copy = location(table).resolve("data/other-" + UUID.randomUUID() + ".parquet");
    Files.copy(Storage.localPath(written.location()), copy);
    Table iceberg = Tables.load(table).stored().iceberg();
    iceberg
        .newAppend()
        .appendFile(
            DataFiles.builder(iceberg.spec())
                .copy(written)
                .withFirstRowId(null)
                .withPath(copy.toString())
                .build())
        .commit();
  }
}
