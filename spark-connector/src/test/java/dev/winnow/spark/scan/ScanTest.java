package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.assertSameOrder;
import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.jobsOf;
import static dev.winnow.spark.SharedSpark.on;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.scan.Events.REFERENCE;
import static dev.winnow.spark.scan.Events.TABLE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalyst.Seqs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM {t} WHERE user_id = 7",
        "SELECT upper(trace), amount * 2, nested.y FROM {t} WHERE user_id IN (7, 8) AND id % 2 = 0",
        "SELECT trace FROM {t} WHERE user_id = 7 ORDER BY ts DESC, trace",
        "SELECT trace FROM {t} WHERE user_id = 7 ORDER BY -id LIMIT 3 OFFSET 2",
        "SELECT 1 / (id - 7) FROM (SELECT id FROM {t} WHERE user_id = 7 ORDER BY -id) LIMIT 3",
        "SELECT count(*), sum(amount), avg(ratio) FROM {t} WHERE user_id = 7",
        "SELECT count(*), max(trace) FROM {t} WHERE user_id = -1",
        "SELECT country, count(*) n FROM {t} WHERE user_id < 9 GROUP BY country HAVING n > 40",
        "SELECT count(*), sort_array(collect_set(level)) FROM {t} WHERE user_id < 9 GROUP BY letter",
        "SELECT count(DISTINCT level), median(id) FROM {t} WHERE user_id = 7",
        "SELECT median(id), avg(-id) FILTER (WHERE level = 1), sum(wide) FROM {t} WHERE user_id = 7",
        "SELECT level + 1, median(id) FROM {t} WHERE user_id = 7 GROUP BY 1",
        "SELECT median(id), count(*) FROM {t} WHERE user_id = -1",
        "SELECT sum(-id) FILTER (WHERE level = 1), avg(-amount), count(*) FROM {t} WHERE user_id = 7",
        "SELECT sum(-id), avg(-ratio), count(-id) FROM {t} WHERE user_id = -1",
        "SELECT try_avg(CAST(IF(level < 5, 0.9, 0.1) AS DECIMAL(38, 38))), max(trace) FROM (SELECT * FROM {t} WHERE user_id = 7 ORDER BY id LIMIT 30)",
        "SELECT var_pop(1e200 + level * 0) FROM (SELECT * FROM {t} WHERE user_id = 7 ORDER BY id LIMIT 30)",
        "SELECT size(collect_set(IF(b.level = 0, array(7L), a.nested.y))) FROM {t} a JOIN {t} b USING (user_id) WHERE a.id = 7 AND user_id = 7",
        "SELECT count(*) FROM {t} WHERE country = 'c1'",
        "SELECT count(*) FROM {t}"
      })
  void tinyScansStartNoJob(String query) {
    assertSameRows(query, TABLE, REFERENCE);
    assertThat(jobsOf(() -> on(TABLE, query).collect())).isZero();
    assertThat(
            jobsOf(
                () ->
                    ((org.apache.spark.sql.classic.Dataset<Row>) on(TABLE, query))
                        .showString(20, 20, false)))
        .isZero();
    assertThat(
            jobsOf(
                () ->
                    HiveResult.hiveResultString(on(TABLE, query).queryExecution().executedPlan())))
        .isZero();
  }

  @Test
  void aLookupInManyFilesKeepsTheirOrderAndCountsEachRow() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (id BIGINT, k BIGINT) USING winnow TBLPROPERTIES ('auto_compact' = 'false', 'bitmap_columns' = 'k')",
        table);
    for (int file = 0; file < 9; file++) {
      sql("INSERT INTO %s SELECT id + %d, id %% 50 FROM range(0, 100, 1, 1)", table, file * 100);
    }
    Dataset<Row> found = on(table, "SELECT id FROM {t} WHERE k = 7 AND id % 3 >= 0");
    assertThat(found.collectAsList())
        .extracting(row -> row.getLong(0))
        .isEqualTo(LongStream.range(0, 18).mapToObj(i -> i * 50 + 7).toList());
    SparkPlan scan = found.queryExecution().executedPlan().collectLeaves().head();
    assertThat(scan.longMetric("numOutputRows").value()).isEqualTo(18);
    String grouped = "SELECT k, sum(id), count(*) FROM {t} WHERE k < 3 GROUP BY k";
    assertSameRows(grouped, table, SharedSpark.reference("SELECT id, id % 50 k FROM range(900)"));
    assertThat(jobsOf(() -> on(table, grouped).collect())).isZero();
  }

  @Test
  void aLookupWithNoIndexInFewPagesStartsNoJob() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s USING winnow AS SELECT id, md5(string(id)) m FROM range(100000)", table);
    String query = "SELECT id FROM %s WHERE m = md5('7')";

    assertThat(jobsOf(() -> assertThat(SharedSpark.scalar(query, table)).isEqualTo(7L))).isZero();
  }

  @Test
  void aSearchStartsNoJobUnlessItsGranulesProveFull() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (note STRING, INDEX n note TYPE ngram) USING winnow TBLPROPERTIES (bitmap_columns = '')",
        table);
    sql(
        "INSERT INTO %s SELECT CASE WHEN id < 340000 THEN 'a burst' WHEN id %% 20000 = 0 THEN 'a needle' ELSE 'plain' END FROM range(3600000)",
        table);
    String query = "SELECT size(collect_list(note)) FROM %s WHERE note LIKE '%%%s%%'";

    assertThat(jobsOf(() -> assertThat(SharedSpark.scalar(query, table, "needle")).isEqualTo(163)))
        .isZero();
    assertThat(explain(query, table, "burst")).contains("WinnowDriver");
    assertThat(
            jobsOf(() -> assertThat(SharedSpark.scalar(query, table, "burst")).isEqualTo(340_000)))
        .isPositive();
  }

  @Test
  void fewRowsFromManyPagesComeFromOnePlainJob() {
    String query = "SELECT *, id + 1 FROM {t} WHERE country = 'c1' ORDER BY id";

    assertSameOrder(query, TABLE, REFERENCE);
    assertThat(jobsOf(() -> on(TABLE, query).collect())).isOne();
  }

  @Test
  void listedKeysBoundTheGroups() {
    String query = "SELECT trace, max(id) FROM {t} WHERE trace IN (%s) GROUP BY trace";
    String keys =
        IntStream.range(0, 40).mapToObj("hex(xxhash64(%dL))"::formatted).collect(joining(", "));

    assertSameRows(query.formatted(keys), TABLE, REFERENCE);
    assertThat(explain(query.formatted(keys).replace("{t}", TABLE))).contains("WinnowDriver");
  }

  @Test
  void fewRowsFromManyPagesThatProveLargeAreStillReadInParallel() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES (index_granularity = 32) AS SELECT id, id a, id b, id c, id d, id e, repeat('x', 3000) text FROM range(30000)",
        table);

    SparkPlan plan = spark().table(table).queryExecution().executedPlan();

    assertThat(plan.nodeName()).isEqualTo("WinnowDriver");
    assertThat(plan.execute().toDebugString()).containsSubsequence("Shuffled", "SplitRdd");
    assertThat(plan.execute().count()).isEqualTo(30_000);
  }

  @Test
  void showingALargeTableStartsNoJob() {
    assertThat(jobsOf(() -> assertThat(spark().table(TABLE).takeAsList(20)).hasSize(20))).isZero();
  }

  @Test
  void largeScansRunInTasksAndGiveEveryRow() {
    String query = "SELECT sum(hash(*)), count(*) FROM (SELECT /*+ REPARTITION(2) */ * FROM {t})";

    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain("SELECT * FROM %s", TABLE))
        .contains("WinnowScan")
        .doesNotContain("WinnowDriver");
  }

  @Test
  void aTinyScanAlsoFeedsOperatorsInTasks() {
    assertSameRows(
        "SELECT id, rank() OVER (PARTITION BY level ORDER BY id) FROM {t} WHERE user_id = 7",
        TABLE,
        REFERENCE);
    assertSameRows(
        "SELECT a.id, b.id FROM {t} a JOIN {t} b ON a.id = b.id + 1 WHERE a.user_id = 7",
        TABLE,
        REFERENCE);
    assertSameRows(
        "SELECT trace FROM {t} WHERE id = (SELECT max(id) FROM {t} WHERE user_id = 7)",
        TABLE,
        REFERENCE);
    assertThat(on(TABLE, "SELECT id FROM {t} WHERE user_id = 7").javaRDD().count()).isEqualTo(40);
  }

  @Test
  void onlyTheNamedFieldsAreRead() {
    LogicalPlan plan =
        on(TABLE, "SELECT nested.x FROM {t} WHERE trace > 'A'").queryExecution().optimizedPlan();

    assertThat(plan.collectLeaves().head().schema().catalogString())
        .isEqualTo("struct<nested:struct<x:bigint>>");
  }

  @Test
  void anExpressionStaysBehindTheUsersCodeThatGuardsIt() {
    spark().udf().register("is_safe", (UDF1<Long, Boolean>) id -> id != 0, DataTypes.BooleanType);
    String query = "SELECT id FROM {t} WHERE is_safe(id) AND 10 / id > 2 AND user_id < 9";

    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE)))
        .containsPattern("Filter .*is_safe.* / ")
        .contains("Cluster Filter: [user_id < 9]");
  }

  @Test
  void anExpressionIsNotComputedForRowsThatAnEarlierTestRemoves() {
    assertSameRows("SELECT count(*) FROM {t} WHERE level <> 0 AND 4 / level > 2", TABLE, REFERENCE);
    assertSameRows("SELECT sum(4 DIV level) FROM {t} WHERE id % 3 <> 0", TABLE, REFERENCE);
  }

  @Test
  void anExpressionStaysBehindTheSubqueryThatGuardsIt() {
    String query =
        "SELECT id FROM {t} WHERE id > (SELECT min(id) FROM {t}) AND 10 / id > 2 AND user_id < 9"
            + " AND id IN (SELECT user_id FROM {t}) AND lower(country) <> 'c1'";

    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE)))
        .contains("Cluster Filter: [user_id < 9]")
        .containsPattern("Bitmap Filter: .*lower");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "tenth"})
  void aLimitIsReachedBeforeTheRowOnWhichAnExpressionFails(String column) {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES ('clustering_key' = 'id') AS SELECT id, id DIV 10 tenth FROM range(1000)",
        table);
    String query = "SELECT id FROM %s WHERE 1 / (50 - %s) > 0 LIMIT %d";

    assertThat(sql(query, table, column, 50))
        .extracting(row -> row.getLong(0))
        .hasSize(50)
        .isSorted()
        .endsWith(49L);
    assertThatThrownBy(() -> sql(query, table, column, 501)).hasMessageContaining("DIVIDE_BY_ZERO");
  }

  @Test
  void fewRowsThatProveLargeAreLeftToATask() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow AS SELECT id, repeat('x', 100000) text FROM range(800)",
        table);
    String stored = "SELECT id + length(text) FROM {t} ORDER BY id DESC";
    String computed = "SELECT repeat(string(id % 10), 100000) FROM {t}";

    assertThat(explain(stored.replace("{t}", table))).contains("WinnowDriver");
    assertThat(
            jobsOf(
                () ->
                    assertThat(on(table, stored).collectAsList())
                        .extracting(row -> row.getLong(0))
                        .hasSize(800)
                        .startsWith(100_799L, 100_798L)))
        .isOne();
    SparkPlan plan = on(table, computed).queryExecution().executedPlan();
    assertThat(plan.nodeName()).isEqualTo("WinnowDriver");
    assertThat(plan.execute().toDebugString()).contains("SplitRdd");
    assertThat(plan.execute().count()).isEqualTo(800);
  }

  @Test
  void randomFiltersStayWithSpark() {
    assertThat(explain("SELECT id FROM %s WHERE user_id = 7 AND id > rand() * 9", TABLE))
        .contains("Bucket Filter: [user_id = 7]")
        .containsPattern("Filter .*rand");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WHERE user_id = 7", "WHERE level = 1", "ORDER BY id LIMIT 99"})
  void inputFileNameGivesTheFileOfEachRow(String clause) {
    List<Row> files = sql("SELECT file_path FROM %s.files", TABLE);

    assertThat(
            sql(
                "SELECT DISTINCT f FROM (SELECT id, input_file_name() f FROM %s %s)",
                TABLE, clause))
        .isNotEmpty()
        .isSubsetOf(files);
  }

  @Test
  void charColumnsArePrunedLikeStrings() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (code CHAR(4)) USING winnow TBLPROPERTIES ('clustering_key' = 'code')",
        table);
    sql("INSERT INTO %s VALUES ('ab'), ('ab c'), ('abc'), (NULL)", table);

    assertThat(SharedSpark.scalar("SELECT code FROM %s WHERE code = 'ab'", table))
        .isEqualTo("ab  ");
    assertThat(sql("SELECT code FROM %s WHERE code <> 'ab'", table)).hasSize(2);
    assertThat(explain("SELECT code FROM %s WHERE code = 'ab'", table)).contains("Cluster Filter");
  }

  @Test
  void statisticsAreThoseAfterPruning() {
    Statistics all = statistics("SELECT user_id, country FROM {t}");
    Statistics few = statistics("SELECT user_id, country FROM {t} WHERE user_id = 7");

    assertThat(all.rowCount().get().toLong()).isEqualTo(Events.ROWS);
    assertThat(few.rowCount().get().toLong()).isBetween(1L, 200L);
    assertThat(few.sizeInBytes().toLong() * 500).isLessThan(all.sizeInBytes().toLong());
    Map<String, ColumnStat> columns = new HashMap<>();
    all.attributeStats().foreach(entry -> columns.put(entry._1().name(), entry._2()));
    assertThat(columns.get("user_id").max().get()).isEqualTo(4999L);
    assertThat(columns.get("country").distinctCount().get().toLong()).isEqualTo(7);
    assertThat(columns.get("country").nullCount().get().toLong()).isEqualTo(Events.ROWS / 41 + 1);
  }

  private static Statistics statistics(String query) {
    return on(TABLE, query).queryExecution().optimizedPlan().collectLeaves().head().stats();
  }

  @Test
  void anExchangeIsReusedForEqualScansOnly() {
    String query =
        "SELECT /*+ MERGE(a) */ sum(a.id + b.id) FROM (SELECT id FROM {t} WHERE level = 1) a"
            + " JOIN (SELECT id FROM {t} WHERE level %s 1) b ON a.id = b.id";

    SharedSpark.withSettings(
        Map.of("spark.sql.adaptive.enabled", "false"),
        () -> {
          assertThat(explain(query.formatted("=").replace("{t}", TABLE)))
              .contains("ReusedExchange");
          assertThat(explain(query.formatted(">").replace("{t}", TABLE)))
              .doesNotContain("ReusedExchange");
        });
    assertSameRows(query.formatted("="), TABLE, REFERENCE);
    assertSameRows(query.formatted(">"), TABLE, REFERENCE);
  }

  @Test
  void broadcastsOfDifferentTinyResultsAreKeptApart() {
    assertSameRows(
        """
        SELECT count(a.k), count(b.k) FROM range(5100) r
        LEFT JOIN (SELECT id + 1 k FROM {t} WHERE user_id = 7) a ON r.id = a.k
        LEFT JOIN (SELECT id + 99 k FROM {t} WHERE user_id = 7) b ON r.id = b.k
        """,
        TABLE,
        REFERENCE);
  }

  @Test
  void snapshotsOfOneTableAreKeptApartInOneQuery() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s USING winnow AS SELECT 1 id", table);
    Object first = SharedSpark.scalar("SELECT snapshot_id FROM %s.snapshots", table);
    sql("INSERT INTO %s VALUES (2)", table);

    assertThat(
            SharedSpark.scalar(
                "SELECT (SELECT sum(id) FROM %1$s) * 10 + (SELECT sum(id) FROM %1$s VERSION AS OF %2$s)",
                table, first))
        .isEqualTo(31L);
  }

  @Test
  void sparksOwnOperatorCanRunTheScan() {
    String query = "SELECT id, nested FROM {t} WHERE country = 'c1' ORDER BY id DESC LIMIT 5";
    Dataset<Row> rows = on(TABLE, query);
    rows.queryExecution().optimizedPlan();
    spark().experimental().extraStrategies_$eq(Seqs.of(List.of()));

    assertThat(rows.queryExecution().executedPlan().toString())
        .contains("BatchScan", "Bitmap Filter");
    assertSameRows(query, rows, on(REFERENCE, query));
  }
}
