package dev.winnow.spark.history;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.advice.Advised;
import dev.winnow.spark.catalog.SessionStorage;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.writer.history.ScanUse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.api.Test;

class QueryHistoryTest {
  private static final String OPTION = "spark.sql.catalog.winnow.history";

  private static List<Row> history(String table, String columns) {
    return sql("SELECT %s FROM %s.query_history", columns, table);
  }

  @Test
  void scansInTasksAndOnTheDriverShowTheirColumnsAndFigures() {
    String table = Advised.events();
    sql("SELECT email FROM %s WHERE ts < '2026-01-01 00:01:00' ORDER BY amount LIMIT 3", table);
    sql(
        "SELECT a.email, sum(b.amount) FROM %s a JOIN (SELECT id AS k, amount FROM %<s) b ON a.id = k GROUP BY 1 HAVING sum(b.amount) < 0",
        table);
    sql("EXPLAIN SELECT * FROM %s", table);
    List<Row> rows =
        history(
            table,
            "concat_ws('|', string(filter_columns), string(join_columns), string(group_columns), string(order_columns)), rows_read, rows_returned, duration_ms, filter");
    assertThat(rows)
        .map(row -> row.getString(0))
        .containsExactlyInAnyOrder(
            "[ts]|[]|[]|[amount]", "[id]|[id]|[email]|[]", "[id]|[id]|[]|[]");
    assertThat(rows.get(0).getLong(1)).isEqualTo(1024);
    assertThat(rows.get(0).getLong(2)).isEqualTo(3);
    assertThat(rows.get(0).getString(4)).startsWith("ts < '2026-01-01");
    assertThat(rows.get(1).getLong(2)).isEqualTo(120_000);
    assertThat(rows).allMatch(row -> row.getDouble(3) > 0);
  }

  @Test
  void changesPathsAndSparksOwnOperatorAreRecordedToo() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT id AS a, id AS b, id AS c, id AS d, id AS e FROM range(0, 100, 1, 1)",
        table);
    sql("DELETE FROM %s WHERE a < 2", table);
    sql("UPDATE %s SET a = 0 WHERE b = 5", table);
    sql("MERGE INTO %s USING (SELECT 7L AS k) s ON c = k WHEN MATCHED THEN DELETE", table);
    spark()
        .read()
        .format("winnow")
        .load(SharedSpark.location(table).toString())
        .where("d > 96")
        .collectAsList();
    SparkSession plain = spark().newSession();
    var query = plain.sql("SELECT * FROM " + table + " WHERE e BETWEEN 10 AND 13");
    query.queryExecution().optimizedPlan();
    plain.experimental().extraStrategies_$eq(Seqs.of(List.of()));
    assertThat(query.collectAsList()).hasSize(4);
    assertThat(query.queryExecution().executedPlan().toString()).contains("BatchScan");
    assertThat(
            history(table, "concat(string(filter_columns), string(join_columns), rows_returned)"))
        .map(row -> row.getString(0))
        .containsExactly("[a][]2", "[b][]1", "[c][c]1", "[d][]3", "[e][]4");
  }

  @Test
  void onlyTheLatestScansAreKept() {
    String table = freshTable();
    sql("CREATE TABLE %s AS SELECT 1 AS a", table);
    TableVersion version = versionOf(table);
    for (int limit = 1; limit <= 1500; limit++) {
      QueryHistory.begin(
          table, version, new Query(List.of(), Filter.TRUE).withLimit(limit), ScanUse.NONE);
    }
    assertThat(QueryHistory.scans(version))
        .hasSize(1000)
        .first()
        .matches(scan -> scan.demand().limit() == 501);
  }

  @Test
  void aScanKeepsNoRowsAndWeighsAsMuchAsItsConstants() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s AS SELECT repeat(md5(string(id)), 8) AS a FROM range(0, 30000, 1, 1)",
        table);
    TableVersion version = versionOf(table);
    sql("SELECT * FROM %s WHERE reverse(a) = 'x'", table);
    Advised.advice(table);
    assertThat(SizeEstimator.estimate(QueryHistory.scans(version))).isLessThan(100_000);
    for (int i = 0; i < 8; i++) {
      sql("SELECT * FROM %s WHERE a = repeat('x', 400000)", table);
    }
    assertThat(QueryHistory.scans(version)).hasSize(5);
  }

  private static TableVersion versionOf(String table) {
    return SessionStorage.table(SessionStorage.qualify(SharedSpark.location(table).toString()))
        .current();
  }

  @Test
  void aLaterApplicationIsAdvisedFromShapesWithTheRecordedSelectivity() {
    String table = Advised.events();
    String range = "SELECT * FROM " + table + " WHERE amount BETWEEN 20000 AND 26000";
    String mail =
        "SELECT * FROM "
            + table
            + " WHERE lower(email) = lower(concat('user', hex(xxhash64(5L, 4))))";
    String text = "SELECT * FROM " + table + " WHERE message LIKE '%lowFaul%'";
    withSettings(
        Map.of(OPTION, freshPath().toString()),
        () -> {
          Stream.of(range, range, mail, text).forEach(SharedSpark::sql);
          QueryHistory.endApplication();
          assertThat(history(table, "concat(source, runs, filter)"))
              .map(row -> row.getString(0))
              .hasSize(3)
              .contains("folder2amount BETWEEN ? AND ?");
          List<Row> advice = Advised.advice(table);
          assertThat(Advised.statements(advice))
              .anyMatch(statement -> statement.contains("'clustering_key' = 'amount'"))
              .anyMatch(statement -> statement.contains("(lower(email))"))
              .anyMatch(statement -> statement.contains("ngram (message)"));
          Advised.follow(advice);
          assertThat(Advised.advice(table)).isEmpty();
          Advised.assertNear(advice.get(0).getLong(3), Profiles.rowsRead(range), advice);
        });
  }

  @Test
  void noConstantOrAliasReachesTheFolder() throws IOException {
    String table = freshTable();
    Path folder = freshPath();
    sql(
        "CREATE TABLE %s PARTITIONED BY (p) AS SELECT id AS n, 'secret' AS s, array('secret') AS l, map('secret', 'secret') AS m, 'secret' AS p, date '2031-07-19' AS d FROM range(10)",
        table);
    String numbers =
        IntStream.range(0, 30).mapToObj(i -> "9876543" + i).collect(Collectors.joining(","));
    List<String> filters =
        List.of(
            "s = 'secret' AND p = 'secret' AND d = date '2031-07-19'",
            "s LIKE '%secret%' OR s LIKE 'se_cret%secret' OR s NOT LIKE '%secret'",
            "concat(s, 'secret') = p AND n + 987654321 > 5",
            "n IN (" + numbers + ") OR n BETWEEN 987654321 AND 987654329",
            "IF(n IN (" + numbers + "), s, p) = s",
            "IF(s LIKE ANY ('%secret_', '_secret%'), s, p) = p",
            "s RLIKE 'secret+' AND m['secret'] = 'secret' AND array_contains(l, 'secret')",
            "exists(l, secret -> secret = s) AND has_token(s, 'secret')",
            "to_json(struct(s AS secret)) = p",
            "from_json(s, 'secret INT').secret = n",
            "CAST(struct(n) AS STRUCT<secret: STRING>).secret = s",
            "upper(s) = 'SECRET'");
    withSettings(
        Map.of(OPTION, folder.toString()),
        () -> {
          for (String filter : filters) {
            sql(
                "SELECT s AS secret, 'secret' AS c FROM "
                    + table
                    + " AS secret WHERE "
                    + filter
                    + " ORDER BY secret LIMIT 98765");
          }
          QueryHistory.endApplication();
          assertThat(history(table, "sum(runs)").get(0).getLong(0)).isEqualTo(filters.size());
        });
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        try (InputStream json = new GZIPInputStream(Files.newInputStream(file))) {
          assertThat(file + new String(json.readAllBytes(), StandardCharsets.UTF_8))
              .contains("upper(")
              .doesNotContainIgnoringCase("secret")
              .doesNotContain("736563726574", "c2VjcmV0", "98765", "2031-07", ":22479");
        }
      }
    }
  }

  @Test
  void aFolderThatCannotBeWrittenFailsNothing() throws IOException {
    String table = freshTable();
    sql("CREATE TABLE %s AS SELECT 1 AS a", table);
    withSettings(
        Map.of(OPTION, Files.createFile(freshPath()).toString()),
        () -> {
          assertThat(sql("SELECT * FROM %s WHERE a = 1", table)).hasSize(1);
          assertThat(history(table, "*")).hasSize(1);
          QueryHistory.endApplication();
          assertThat(history(table, "*")).isEmpty();
        });
  }
}
