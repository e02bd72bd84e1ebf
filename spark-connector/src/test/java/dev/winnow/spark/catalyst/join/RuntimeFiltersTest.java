package dev.winnow.spark.catalyst.join;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalyst.plan.JoinOrder;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuntimeFiltersTest {
  private static final Twins TABLES = new Twins();
  private static final int ROWS = 60_000;
  private static final String COLUMNS =
      "SELECT id, IF(id %% 977 = 5, NULL, id %% 1000) AS k, CAST(id %% 500 AS INT) AS i,"
          + " concat('s', id %% 400) AS s, IF(id %% 600 < 300, -1D, 1D) * (id %% 300) AS d,"
          + " IF(id %% 2 = 0, 'a', 'A') COLLATE UTF8_LCASE AS c, CAST(id / 100 AS DECIMAL(30, 2)) AS w,"
          + " id %% 200 AS g FROM range(%d)";
  private static String fact;

  @AfterAll
  static void restoreTheDefault() {
    System.clearProperty(JoinOrder.ROWS_PROPERTY);
  }

  /** Joins this small would otherwise run on the driver. */
  @BeforeAll
  static void load() {
    System.setProperty(JoinOrder.ROWS_PROPERTY, "0");
    TABLES.add(
        "fact",
        "'distribution_key' = 'k', 'bucket_count' = '4', 'clustering_key' = 'k',"
            + " 'bitmap_columns' = 'i,s', 'index_granularity' = '128'",
        COLUMNS.formatted(ROWS));
    TABLES.add("dim", "'clustering_key' = 'id'", COLUMNS.formatted(1000));
    fact = TABLES.onWinnow("{fact}");
  }

  private static void assertPruned(Ran ran) {
    assertThat(ran.plan().toString()).contains("Runtime Filter");
    assertThat(ran.total(fact, "numOutputRows")).isLessThan(ROWS / 10);
    assertThat(ran.total(fact, "rows skipped by Runtime Filter")).isGreaterThan(ROWS / 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "f.k = d.k",
        "f.i = d.i",
        "f.i = d.g",
        "f.s = d.s",
        "f.d = d.d",
        "f.w = d.w",
        "f.k <=> d.k",
        "f.i = d.i AND CAST(f.g AS INT) = CAST(d.g AS INT)",
        "f.s = d.s AND f.k = d.k"
      })
  void theSmallSidesKeysPruneAnyColumnAndRunOnce(String condition) {
    TABLES.check(
        "SELECT f.id, d.id FROM {fact} f JOIN {dim} d ON "
            + condition
            + " WHERE d.id IN (0, 5, 77)",
        ran -> {
          assertPruned(ran);
          assertThat(ran.all(BroadcastExchangeExec.class)).hasSize(1);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM {fact} WHERE k IN (SELECT k FROM {dim} WHERE g = 3)",
        "SELECT n FROM (SELECT i AS x, avg(id) AS n FROM {fact} GROUP BY i)"
            + " JOIN {dim} ON x = i WHERE g = 3",
        "SELECT r FROM (SELECT s AS x, rank() OVER (PARTITION BY s ORDER BY id) AS r FROM {fact})"
            + " JOIN {dim} ON x = s WHERE g = 3",
        "SELECT x FROM (SELECT k AS x FROM {fact} UNION ALL SELECT id FROM {fact})"
            + " JOIN {dim} ON x = k WHERE g = 3",
        "SELECT f.id, o.s FROM {fact} f LEFT JOIN {dim} o ON f.i = o.id"
            + " JOIN {dim} d ON f.k = d.k WHERE d.g = 3",
        "SELECT f.id FROM {fact} f JOIN {dim} a ON f.k = a.id JOIN {dim} b ON a.g = b.id WHERE b.s = 's3'",
        "SELECT /*+ MERGE(t) */ f.id, n FROM {fact} f JOIN {dim} d ON f.i = d.id LEFT JOIN"
            + " (SELECT i, max(id) AS n FROM {fact} GROUP BY i) t ON t.i = d.id WHERE d.g = 3"
      })
  void keysReachAScanThroughOtherOperators(String query) {
    TABLES.check(query, RuntimeFiltersTest::assertPruned);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{fact} f LEFT JOIN (SELECT k FROM {dim} WHERE g = 3) d ON f.k = d.k",
        "{fact} f LEFT ANTI JOIN (SELECT k FROM {dim} WHERE g = 3) d ON f.k = d.k",
        "{fact} f WHERE k NOT IN (SELECT k FROM {dim} WHERE g = 3)",
        "{fact} f WHERE g = 1 OR EXISTS (SELECT 1 FROM {dim} WHERE g = 3 AND k = f.k)",
        "{fact} f JOIN (SELECT c FROM {dim} WHERE id = 3) d ON f.c = d.c",
        "{fact} f JOIN (SELECT k FROM {dim} WHERE g = 3) d ON f.k + 1 = d.k",
        "(SELECT * FROM {fact} ORDER BY id LIMIT 50000) f JOIN {dim} d ON f.k = d.k AND d.g = 3",
        "(SELECT k, rank() OVER (PARTITION BY g ORDER BY id) AS id FROM {fact}) f"
            + " JOIN {dim} d ON f.k = d.k AND d.g = 3"
      })
  void rowsThatTheResultDependsOnAreKept(String from) {
    TABLES.check(
        "SELECT count(*), sum(f.id) FROM " + from,
        ran ->
            assertThat(ran.scans(fact))
                .isNotEmpty()
                .allMatch(scan -> scan.source().runtimeColumns().isEmpty()));
  }

  @Test
  void anEmptySideLeavesNothingToRead() {
    TABLES.check(
        "SELECT f.id FROM {fact} f JOIN {dim} d ON f.s = d.s WHERE d.id * 2 = 7",
        ran ->
            assertThat(ran.scans(fact))
                .allMatch(scan -> scan.metrics().apply("rows read").isZero()));
  }

  @Test
  void keysThatWouldKeepMostRowsAreNotApplied() {
    TABLES.check(
        "SELECT sum(f.id) FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.g <> 3",
        ran -> assertThat(ran.total(fact, "rows skipped by Runtime Filter")).isZero());
  }

  @Test
  void manyKeysStillPruneByTheirRange() {
    TABLES.check(
        "SELECT sum(f.k) FROM {fact} f JOIN range(3000) r ON f.id = r.id",
        RuntimeFiltersTest::assertPruned);
  }

  @Test
  void equalScansWithOtherKeysAreNotTakenForEachOther() {
    String half =
        "SELECT /*+ BROADCAST(d) */ n FROM (SELECT i, avg(id) AS n FROM {fact} GROUP BY i) f"
            + " JOIN {dim} d ON f.i = d.id WHERE d.g = ";
    TABLES.check(half + "3 UNION ALL " + half + 4, ran -> assertThat(ran.shuffles()).hasSize(2));
    TABLES.check(half + "3 UNION ALL " + half + 3, ran -> assertThat(ran.shuffles()).hasSize(1));
  }

  @Test
  void aBroadcastThatIsChosenLatePrunesABucketedSide() {
    SharedSpark.withSettings(
        Map.of(
            "spark.sql.autoBroadcastJoinThreshold", "-1",
            "spark.sql.adaptive.autoBroadcastJoinThreshold", "10k"),
        () ->
            TABLES.check(
                "SELECT f.id FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.g = 3",
                ran ->
                    assertThat(ran.plan().toString().contains("WinnowJoinKeys"))
                        .isEqualTo(ran.isAdaptive())));
  }

  @Test
  void theProfileShowsWhatTheKeysLeft() {
    String query = "SELECT f.id FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.id = 77";
    List<Row> steps = Profiles.steps(TABLES.onWinnow(query));
    assertThat(steps)
        .filteredOn(step -> step.getString(1).equals("Runtime Filter"))
        .singleElement()
        .satisfies(
            step -> assertThat(List.of(step.getLong(2), step.getLong(3))).containsExactly(2L, 60L));
  }

  @Test
  void aFilteredWinnowTablePrunesThePartitionsOfAnotherFormat() {
    String table = SharedSpark.freshSessionTable();
    sql(
        "CREATE TABLE %s USING parquet PARTITIONED BY (p) AS SELECT id, id %% 8 AS p FROM range(800)",
        table);
    TABLES.addForeign("parts", table);
    TABLES.check(
        "SELECT /*+ BROADCAST(d) */ f.id FROM {parts} f JOIN {dim} d ON f.p = d.id WHERE d.s = 's3'",
        ran ->
            assertThat(ran.all(FileSourceScanExec.class))
                .singleElement()
                .matches(scan -> scan.metrics().apply("numPartitions").value() == 1));
  }
}
