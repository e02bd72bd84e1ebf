package dev.winnow.spark.catalyst.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalyst.plan.DriverExec;
import dev.winnow.spark.catalyst.plan.DriverJoinExec;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverJoinsTest {
  private static final Twins TABLES = new Twins();
  private static final int ROWS = 400_000;
  private static String fact;

  /** Nine rows in ten have the same value of {@code skewed}. */
  @BeforeAll
  static void load() {
    String columns =
        "SELECT id, IF(id %% 977 = 5, NULL, id %% 1000) AS k, CAST(id %% 500 AS INT) AS i,"
            + " concat('s', id %% 400) AS s, IF(id %% 600 < 300, -1D, 1D) * (id %% 300) AS d,"
            + " IF(id %% 2 = 0, 'a', 'A') COLLATE UTF8_LCASE AS c, CAST(id / 100 AS DECIMAL(30, 2)) AS w,"
            + " id %% 200 AS g, IF(id %% 10 = 0, id %% 5000, 3) AS skewed FROM range(%d)";
    TABLES.add("fact", "'clustering_key' = 'k', 'bitmap_columns' = 'i,s'", columns.formatted(ROWS));
    TABLES.add("dim", "'clustering_key' = 'id'", columns.formatted(1000));
    fact = TABLES.onWinnow("{fact}");
  }

  private static void assertOnTheDriver(Ran ran) {
    assertThat(ran.plan()).isInstanceOf(DriverExec.class);
    assertThat(ran.all(DriverJoinExec.class)).isNotEmpty();
    assertThat(ran.total(fact, "numOutputRows")).isBetween(1L, ROWS / 20L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "f.k = d.k",
        "f.i = d.g",
        "f.s = d.s",
        "f.w = d.w",
        "f.d = d.d AND f.i = d.i",
        "f.k = d.k AND f.id > d.g * 1000"
      })
  void theFirstSidesKeysPruneTheSecond(String condition) {
    TABLES.check(
        "SELECT f.id, d.s FROM {fact} f JOIN {dim} d ON " + condition + " WHERE d.id IN (0, 5, 77)",
        DriverJoinsTest::assertOnTheDriver);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INNER", "LEFT", "RIGHT", "LEFT SEMI", "LEFT ANTI"})
  void eachTypeOfJoinTreatsUnmatchedRowsAndNullsAsSparkDoes(String type) {
    for (String condition :
        List.of(
            "a.k = b.k", "a.k <=> b.k", "a.d = b.d", "a.c = b.c", "a.i = b.i AND a.id < b.id")) {
      TABLES.check(
          "SELECT * FROM (SELECT * FROM {dim} WHERE g < 9) a %s JOIN (SELECT * FROM {fact} WHERE id < 3000 AND g %% 5 = 0) b ON %s"
              .formatted(type, condition),
          DriverJoinsTest::assertOnTheDriver);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT f.id, o.s FROM {fact} f JOIN {dim} o ON f.i = o.id JOIN {dim} d ON f.k = d.k WHERE d.id = 3",
        "SELECT f.id, o.s FROM {fact} f LEFT JOIN (SELECT * FROM {dim} WHERE g = 4) o ON f.i = o.id"
            + " JOIN {dim} d ON f.k = d.k WHERE d.id IN (3, 4)",
        "SELECT d.id, f.id FROM {dim} d LEFT JOIN {fact} f ON f.k = d.k WHERE d.id IN (5, 6)",
        "SELECT n FROM (SELECT i AS x, avg(id) AS n FROM {fact} GROUP BY i) JOIN {dim} ON x = i WHERE g = 3",
        "SELECT f.id FROM (SELECT * FROM {fact} ORDER BY id LIMIT 90) f JOIN {dim} d ON f.k = d.k WHERE d.g > 80",
        "SELECT f.id, d.s FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.id = 7 ORDER BY f.id DESC LIMIT 3 OFFSET 2"
      })
  void keysPassOnlyTheOperatorsThatKeepRowsApart(String query) {
    TABLES.check(query, DriverJoinsTest::assertOnTheDriver);
  }

  @Test
  void aSmallJoinStartsNoJobAndShowsInTheProfile() {
    String query =
        TABLES.onWinnow("SELECT f.id FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.id = 77");
    assertThat(SharedSpark.jobsOf(() -> assertThat(SharedSpark.sql(query)).hasSizeGreaterThan(390)))
        .isZero();
    assertThat(SharedSpark.explain(query))
        .contains("WinnowDriverJoin", "Reads First: right", "Runtime Filter");
    assertThat(Profiles.steps(query))
        .anyMatch(step -> step.getString(1).equals("Runtime Filter") && step.getLong(3) <= 400);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), sum(f.id + d.id) FROM {fact} f JOIN {dim} d ON f.skewed = d.k WHERE d.id = 3",
        "SELECT count(*), sum(a.id + b.id) FROM {dim} a JOIN {dim} b ON a.skewed = b.skewed",
        "SELECT max(r) FROM (SELECT rank() OVER (ORDER BY a.id, b.id) AS r FROM {dim} a JOIN {dim} b ON a.skewed = b.skewed)"
      })
  void aJoinThatOutgrowsTheGuessMovesToTasks(String query) {
    TABLES.check(query, ran -> assertThat(ran.all(DriverJoinExec.class)).hasSize(1));
    assertThat(SharedSpark.jobsOf(() -> SharedSpark.sql(TABLES.onWinnow(query)))).isPositive();
  }

  @Test
  void anErrorArisesOnlyWhereSparkWouldMeetIt() {
    String join =
        "SELECT q FROM (SELECT k + 1 AS n, 100 DIV g AS q FROM {dim}) a JOIN {dim} b ON a.n = b.k WHERE b.id = ";
    TABLES.check(join + 8, ran -> assertThat(ran.all(DriverJoinExec.class)).hasSize(1));
    assertThatThrownBy(() -> SharedSpark.sql(TABLES.onWinnow(join + 1)))
        .hasMessageContaining("DIVIDE_BY_ZERO");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "100 DIV g",
        "timestamp_seconds((g - 7) * 100000000000000)",
        "variant_get(parse_json(IF(g = 7, '1', 'x')), '$', 'int')"
      })
  void noKindOfErrorArisesFromARowThatTheJoinDrops(String expression) {
    TABLES.check(
        "SELECT q FROM (SELECT k + 1 AS n, %s AS q FROM {dim}) a JOIN {dim} b ON a.n = b.k WHERE b.id = 8"
            .formatted(expression),
        ran -> assertThat(ran.all(DriverJoinExec.class)).hasSize(1));
  }

  @Test
  void theRowsOfASemiJoinKeepTheirFilesName() {
    TABLES.check(
        "SELECT id, input_file_name() <> '' FROM {fact} WHERE k IN (SELECT k FROM {dim} WHERE id = 3)",
        ran -> assertThat(ran.all(DriverJoinExec.class)).isEmpty());
  }

  @Test
  void aJoinThatOutgrowsTheGuessIsNotCollectedToBeIterated() {
    String query =
        TABLES.onWinnow("SELECT a.id, b.id FROM {dim} a JOIN {dim} b ON a.skewed = b.skewed");
    DriverExec plan = (DriverExec) SharedSpark.spark().sql(query).queryExecution().executedPlan();
    int broadcasts = SharedSpark.jobsOf(plan::execute);
    assertThat(SharedSpark.jobsOf(plan::executeToIterator)).isLessThanOrEqualTo(broadcasts);
  }

  @Test
  void aJobStopsGatheringNarrowRowsBeforeTheirObjectsFillTheDriver() {
    String table = SharedSpark.freshTable();
    SharedSpark.sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES (index_granularity = 128)"
            + " AS SELECT IF(id %% 10 = 0, id, 3) AS k FROM range(1500000)",
        table);
    Dataset<Row> join =
        SharedSpark.spark()
            .sql(
                TABLES.onWinnow(
                    "SELECT sum(f.k + d.id) FROM %s f JOIN {dim} d ON f.k = d.k WHERE d.id = 3"
                        .formatted(table)));
    assertThat(join.collectAsList().get(0).getLong(0)).isEqualTo(6 * 1_350_000L);
    Ran ran = new Ran(join.queryExecution().executedPlan(), false);
    assertThat(ran.all(DriverJoinExec.class)).hasSize(1);
    assertThat(ran.total(table, "numOutputRows")).isBetween(400_000L, 1_000_000L);
  }

  @Test
  void joinsThatDifferOnlyInTheirKeysAreNotTakenForEachOther() {
    String half =
        "SELECT /*+ REPARTITION(2) */ a.id, b.id, a.g, b.g FROM {dim} a JOIN {dim} b ON a.id = b.id + %d AND a.g > 0 AND b.g > 0";
    TABLES.check(
        half.formatted(1) + " UNION ALL " + half.formatted(2),
        ran -> assertThat(ran.all(DriverJoinExec.class)).hasSize(2));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(f.id + d.id) FROM {fact} f JOIN {dim} d ON f.k = d.k",
        "SELECT /*+ BROADCAST(d) */ f.id FROM {fact} f JOIN {dim} d ON f.k = d.k WHERE d.id = 3",
        "SELECT count(f.id + b.id) FROM {dim} a JOIN {dim} b ON a.k = b.k RIGHT JOIN {fact} f ON f.k = a.k"
      })
  void largeAndHintedJoinsStayInTasks(String query) {
    TABLES.check(query, ran -> assertThat(ran.plan()).isNotInstanceOf(DriverExec.class));
  }
}
