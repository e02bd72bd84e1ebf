package dev.winnow.spark.advice;

import static dev.winnow.spark.Profiles.rowsRead;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.advice.Advised.EVENTS;
import static dev.winnow.spark.advice.Advised.advice;
import static dev.winnow.spark.advice.Advised.events;
import static dev.winnow.spark.advice.Advised.follow;
import static dev.winnow.spark.advice.Advised.followed;
import static dev.winnow.spark.advice.Advised.statements;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecommendDdlTest {
  private static final String UNCHANGED = events();
  private static final AtomicInteger CALLS = new AtomicInteger();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          account = 7                                         | 'clustering_key' = 'account'
          amount BETWEEN 500 AND 1500                         | 'clustering_key' = 'amount'
          id = xxhash64(77L)                                  | USING bloom_filter (id)
          id = xxhash64(7L) OR email = concat('User', hex(xxhash64(5L, 4))) | USING bloom_filter
          message LIKE '%lowFaul%'                            | USING ngram (message)
          has_token(message, '12121')                         | USING token (message)
          lower(email) = lower(concat('user', hex(xxhash64(5L, 4)))) | USING bloom_filter (lower(email))
          split_part(e.email, 'r', 2) = hex(xxhash64(5L, 4))  | USING bloom_filter (split_part(email, 'r', 2))
          date_format(ts, 'ddHHmmss') BETWEEN '03040000' AND '03070000' | USING minmax (date_format(
          """)
  void eachKindOfFilterGetsItsRemedyAndReadsWhatWasEstimated(String filter, String remedy) {
    String table = events();
    assertThat(followed(table, "SELECT * FROM " + table + " e WHERE " + filter).get(0))
        .contains(remedy);
  }

  @Test
  void clusteringKeyPutsTheEqualityBeforeTheRange() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT pmod(account, 8) AS tenant, amount, email FROM (%s)",
        table, EVENTS);
    List<Row> advice =
        advice(
            table,
            "SELECT * FROM " + table + " WHERE tenant = 3 AND amount BETWEEN 100 AND 9000",
            "SELECT max(email) FROM " + table + " WHERE tenant = 5");
    assertThat(advice.get(0).getString(0)).contains("'clustering_key' = 'tenant,amount'");
  }

  @Test
  void aSecondRangeGetsACoveringSortedIndex() {
    String table = events();
    String[] queries = {
      "SELECT * FROM "
          + table
          + " WHERE ts BETWEEN '2026-01-03 00:00:00' AND '2026-01-03 02:00:00'",
      "SELECT sum(account) FROM " + table + " WHERE amount BETWEEN 500 AND 1500"
    };
    List<Row> advice = advice(table, queries);
    assertThat(statements(advice))
        .singleElement()
        .asString()
        .endsWith("sorted (amount) INCLUDE (account)");
    follow(advice);
    assertThat(rowsRead(queries[1])).isZero().isEqualTo(advice.get(0).getLong(3));
    assertThat(advice(table, queries)).isEmpty();
  }

  @Test
  void rareValuesGetASetAndCountsGetBitmaps() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT ts, email, IF(id = xxhash64(9L), 1, pmod(id, 90) * 2) AS code, pmod(account, 9) AS kind FROM (%s)",
        table, EVENTS);
    String[] queries = {
      "SELECT * FROM "
          + table
          + " WHERE ts BETWEEN '2026-01-03 00:00:00' AND '2026-01-03 02:00:00'",
      "SELECT * FROM " + table + " WHERE code = 1",
      "SELECT kind, count(*) FROM " + table + " GROUP BY kind"
    };
    List<Row> advice = advice(table, queries);
    assertThat(statements(advice))
        .hasSize(2)
        .anyMatch(s -> s.endsWith("USING set (code)"))
        .anyMatch(s -> s.endsWith("USING bitmap (kind)"));
    follow(advice);
    assertThat(rowsRead(queries[2])).isZero();
  }

  @Test
  void joinsAndGroupsGetBucketsThatSuitTheOtherTable() {
    String table = events();
    String other = freshTable();
    sql(
        "CREATE TABLE %s TBLPROPERTIES (distribution_key = 'id', bucket_count = 6) AS %s",
        other, EVENTS);
    String join = "SELECT max(a.email) FROM %s a JOIN %s b ON a.id = b.id".formatted(table, other);
    List<Row> advice = advice(table, join);
    assertThat(advice.get(0).getString(0))
        .contains("'distribution_key' = 'id', 'bucket_count' = '6'");
    follow(advice);
    SharedSpark.withSettings(
        Map.of("spark.sql.autoBroadcastJoinThreshold", "-1"),
        () -> assertThat(explain(join)).doesNotContain("hashpartitioning"));
    assertThat(advice(table, join)).isEmpty();
    assertThat(
            advice(UNCHANGED, "SELECT email, sum(amount) FROM " + UNCHANGED + " GROUP BY email")
                .get(0)
                .getString(0))
        .contains("'distribution_key' = 'email'");
  }

  @ParameterizedTest
  @CsvSource({"64m, 7, ADD PARTITION FIELD days(at)", "256k, 28, segment_key"})
  void aSecondDimensionOfWholeRowsGoesToPartitionsOrSegments(
      String fileSize, int days, String remedy) {
    String table = freshTable();
    sql(
        "CREATE TABLE %s TBLPROPERTIES (target_file_size = '%s') AS SELECT id, email, amount, timestamp_seconds(1767225600 + pmod(id, %d * 86400)) AS at FROM (%s)",
        table, fileSize, days, EVENTS);
    String[] queries = {
      "SELECT * FROM " + table + " WHERE amount BETWEEN 500 AND 1500",
      "SELECT * FROM " + table + " WHERE amount BETWEEN 0 AND 500 AND at > '2026-01-02'",
      "SELECT * FROM " + table + " WHERE at >= '2026-01-03' AND at < '2026-01-04'"
    };
    List<Row> advice = advice(table, queries);
    follow(advice);
    assertThat(statements(advice)).anyMatch(statement -> statement.contains(remedy));
    assertThat(Arrays.stream(queries).mapToLong(Profiles::rowsRead))
        .as("%s", advice)
        .allMatch(rows -> rows < 40_000);
    assertThat(advice(table, queries)).isEmpty();
  }

  @Test
  void anUnbuiltIndexIsMaterializedAndAnUnusedOneDropped() {
    String table = events();
    sql("ALTER TABLE %s ADD INDEX `by id` id TYPE bloom_filter", table);
    sql("CREATE INDEX idle ON %s USING ngram (message)", table);
    assertThat(followed(table, "SELECT * FROM " + table + " WHERE id = xxhash64(9L)"))
        .containsExactly(
            "ALTER TABLE " + table + " MATERIALIZE INDEX `by id`", "DROP INDEX idle ON " + table);
  }

  @Test
  void theRowsOfOneKeyAllCountInItsBucket() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s TBLPROPERTIES (distribution_key = 'k', bucket_count = 8) AS SELECT pmod(amount, 12000) AS k, email FROM (%s)",
        table, EVENTS);
    sql("CREATE INDEX by_k ON %s USING bloom_filter (k)", table);
    sql("CREATE INDEX idle ON %s USING bloom_filter (email)", table);
    String query = "SELECT k FROM " + table + " WHERE k = 77";
    List<Row> advice = advice(table, query);
    Advised.assertNear(advice.get(0).getLong(2), rowsRead(query), advice);
  }

  @Test
  void aLayoutThatFilesLackNeedsOnlyACompaction() {
    String table = events();
    sql("ALTER TABLE %s CLUSTER BY (account)", table);
    assertThat(followed(table, "SELECT * FROM " + table + " WHERE account = 3"))
        .singleElement()
        .asString()
        .contains("system.compact");
  }

  @Test
  void oddNamesPathsAndTheSessionCatalogGetStatementsThatRun() {
    String rows =
        "SELECT named_struct('a,b', account) AS `it's`, id AS `se``lect`, email FROM ("
            + EVENTS
            + ")";
    String path = freshPath() + "/o'clock";
    spark().sql(rows).write().format("winnow").save(path);
    followed(path, "SELECT * FROM winnow.`" + path + "` WHERE `it's`.`a,b` = 7");
    String table = freshSessionTable();
    sql("CREATE TABLE " + table + " USING winnow AS " + rows);
    followed(table, "SELECT * FROM " + table + " WHERE `se``lect` = xxhash64(3L)");
    followed(table, "SELECT * FROM " + table + " WHERE `it's`.`a,b` = 7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"column", "row"})
  void theRulesOfAPrimaryKeyAndOfRowStorageHold(String orientation) {
    String table = freshTable();
    sql(
        "CREATE TABLE %s TBLPROPERTIES (primary_key = 'id', bucket_count = 2, orientation = '%s') AS SELECT id, account, email FROM (%s)",
        table, orientation, EVENTS);
    assertThat(advice(table, "SELECT * FROM " + table + " WHERE id = 5")).isEmpty();
    String[] queries = {
      "SELECT email FROM " + table + " WHERE account = 7",
      "SELECT email, count(*) FROM " + table + " GROUP BY email"
    };
    List<Row> advice = advice(table, queries);
    follow(advice);
    assertThat(statements(advice)).noneMatch(statement -> statement.contains("distribution_key"));
    assertThat(rowsRead(queries[0])).as("%s", advice).isLessThan(40_000);
    Advised.assertNear(advice.get(0).getLong(3), rowsRead(queries[0]), advice);
    assertThat(advice(table, queries)).isEmpty();
  }

  @Test
  void columnsNamedLikeConstantsAreIndexedAsColumns() {
    String table = freshTable();
    sql("CREATE TABLE %s AS SELECT id AS `null`, email AS `true` FROM (%s)", table, EVENTS);
    followed(
        table,
        "SELECT * FROM "
            + table
            + " WHERE `null` = xxhash64(3L) OR lower(`true`) = lower(concat('user', hex(xxhash64(5L, 4))))");
  }

  @Test
  void anExpressionThatFailsWithoutItsGuardGetsNoIndex() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT status, IF(account < 500, string(amount), 'none') AS v FROM (%s)",
        table, EVENTS);
    assertThat(
            statements(
                advice(
                    table,
                    "SELECT * FROM " + table + " WHERE v <> 'none' AND CAST(v AS INT) = 77")))
        .noneMatch(statement -> statement.contains("CAST"));
  }

  @Test
  void testsThatTheSameRowsPassAreNotTakenAsIndependent() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT concat('city', account) AS city, concat('c', account DIV 20) AS country, email FROM (%s)",
        table, EVENTS);
    followed(table, "SELECT * FROM " + table + " WHERE city = 'city47' AND country = 'c2'");
  }

  @Test
  void aNewLayoutNamesTheOrderOfArrivalAndWhatItSlows() {
    String table = events();
    String window =
        "SELECT * FROM "
            + table
            + " WHERE ts BETWEEN '2026-01-03 00:00:00' AND '2026-01-03 00:10:00'";
    String range = "SELECT * FROM " + table + " WHERE amount BETWEEN 500 AND 1500";
    List<Row> advice =
        advice(table, window, range, range, range, range, range, range, range, range);
    assertThat(advice.get(0).getString(0))
        .contains("'clustering_key' = 'amount,ts'", "'segment_key' = 'ts'");
    assertThat(advice.get(0).getString(1)).contains("But it slows query 1 (on ts)");
  }

  @Test
  void anAutomaticBitmapThatSmallerFilesWouldLackIsReplaced() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT amount, email, string(pmod(id, 7000)) AS zip FROM (%s DISTRIBUTE BY 1)",
        table, EVENTS);
    String zip = "SELECT * FROM " + table + " WHERE zip = '77'";
    String range = "SELECT * FROM " + table + " WHERE amount BETWEEN 500 AND 1500";
    follow(advice(table, zip, range, range));
    sql("INSERT OVERWRITE %s SELECT * FROM %<s WHERE amount < 50000", table);
    assertThat(rowsRead(zip)).isLessThan(20_000);
  }

  @Test
  void rowsThatARewriteDropsAreNotCountedAfterIt() {
    String table = events();
    sql("DELETE FROM %s WHERE account >= 100", table);
    followed(table, "SELECT * FROM " + table + " WHERE amount < 30000");
  }

  @Test
  void noFunctionOfATextIsCalled() {
    spark()
        .udf()
        .register(
            "counted",
            (UDF1<Integer, Integer>) unused -> CALLS.incrementAndGet(),
            DataTypes.IntegerType);
    assertThat(
            advice(
                UNCHANGED,
                "SELECT * FROM "
                    + UNCHANGED
                    + " JOIN (SELECT counted(x) AS y FROM VALUES (1) v(x)) ON account = y"))
        .isNotEmpty()
        .noneMatch(row -> row.isNullAt(2));
    assertThat(CALLS).hasValue(0);
  }

  @Test
  void nothingToGainGivesNoRow() {
    assertThat(
            advice(
                UNCHANGED,
                "SELECT sum(amount) FROM " + UNCHANGED,
                "SELECT * FROM " + UNCHANGED + " WHERE ts < '2026-01-01 01:00:00'"))
        .isEmpty();
    String empty = freshTable();
    sql("CREATE TABLE %s (a INT)", empty);
    assertThat(advice(empty, "SELECT * FROM " + empty + " WHERE a = 1")).isEmpty();
  }

  @Test
  void withNoHistoryItSaysSoAndWithOneItAdvises() {
    String table = events();
    List<Row> none = advice(table);
    assertThat(none)
        .singleElement()
        .satisfies(row -> assertThat(row.getString(1)).contains("no query history"));
    follow(none);
    IntStream.range(0, 5).forEach(i -> sql("SELECT * FROM %s WHERE account = %d", table, i));
    List<Row> advice = advice(table);
    assertThat(advice.get(0).getString(1)).contains("5 of 5 scans");
    follow(advice);
    assertThat(advice(table)).isEmpty();
  }

  @Test
  void pastedTextsGiveTheSameAdviceAsCleanOnes() {
    String name = UNCHANGED.substring("winnow.db.".length());
    List<String> clean =
        statements(advice(UNCHANGED, "SELECT * FROM " + UNCHANGED + " WHERE account = 7"));
    assertThat(clean).isNotEmpty();
    for (String text :
        List.of(
            "-- it's Monday; the report\n select * /* all */ from {t} where ACCOUNT=7 ; -- done\n",
            "SELECT * FROM db.{t} e LEFT JOIN VALUES (1) v(x) ON e.status > x WHERE account = 7;;",
            "WITH {t}2 AS (SELECT * FROM {t}) SELECT * FROM {t}2 WHERE account = 7")) {
      assertThat(statements(advice(UNCHANGED, text.replace("{t}", name))))
          .as(text)
          .isEqualTo(clean);
    }
  }

  @Test
  void badTextsAreReportedAndNoTextIsRun() {
    String table = events();
    String copy = freshTable();
    List<Row> advice =
        advice(
            table,
            Stream.of(
                    "DELETE FROM {t} WHERE account = 7",
                    "UPDATE {t} SET amount = 0 WHERE account = 8; INSERT INTO {t} SELECT * FROM {t} WHERE account = 9",
                    "MERGE WITH SCHEMA EVOLUTION INTO {t} t USING (SELECT 1L AS account, 2 AS extra) s ON t.account = s.account WHEN MATCHED THEN UPDATE SET *",
                    "CREATE TABLE " + copy + " AS SELECT * FROM {t} WHERE account = 1",
                    "SELEC * FROM {t} WHERE 'it''s ${x}'",
                    "SELECT nothing FROM {t}",
                    "DROP TABLE {t}",
                    "CALL winnow.system.compact('{t}')",
                    "EXECUTE IMMEDIATE 'TRUNCATE TABLE {t}'",
                    "SELECT 1")
                .map(text -> text.replace("{t}", table))
                .toArray(String[]::new));
    assertThat(scalar("SELECT count(*) FROM %s.snapshots", table)).isEqualTo(1L);
    assertThat(spark().table(table).columns()).doesNotContain("extra");
    assertThat(spark().catalog().tableExists(copy)).isFalse();
    assertThat(advice.get(0).getString(0)).contains("'clustering_key' = 'account'");
    List<String> notes =
        advice.stream().filter(row -> row.isNullAt(2)).map(row -> row.getString(1)).toList();
    assertThat(notes).hasSize(6);
    assertThat(notes.get(0)).contains("Query 5", "SELEC", "does not parse");
    assertThat(notes.get(1)).contains("Query 6", "nothing");
    follow(advice);
    assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(120_000L);
  }
}
