package dev.winnow.spark.catalyst.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EarlyAggregatesTest {
  private static final Twins TABLES = new Twins();
  private static final int ROWS = 40_000;
  private static final String JOINED = " FROM {fact} f JOIN {dim} d ON f.k = d.k ";

  /** Keys 0 and 1 are in no row of the dimension, which has other keys twice and one of its own. */
  @BeforeAll
  static void load() {
    TABLES.add(
        "fact",
        "'clustering_key' = 'id'",
        ("SELECT id, IF(id %% 97 = 5, NULL, id %% 50) AS k, CAST(id %% 3 AS INT) AS j,"
                + " concat('s', id %% 20) AS s, IF(id %% 50 = 7, NULL, CAST(id %% 1000 AS INT)) AS n,"
                + " CAST(id / 7 AS DECIMAL(7, 2)) AS small, CAST(id / 7 AS DECIMAL(20, 4)) AS wide,"
                + " CAST(id %% 64 AS DOUBLE) / 4 AS x, IF(id %% 2 = 0, -0.0D, 0.0D) AS zero,"
                + " IF(id %% 50 = 0, 4000000000000000000L, 1L) AS huge,"
                + " IF(id %% 50 = 0, 2000000000, 1) AS large"
                + " FROM range(%d)")
            .formatted(ROWS));
    TABLES.add(
        "dim",
        "'clustering_key' = 'id'",
        "SELECT id, IF(id = 9, NULL, 2 + id % 49) AS k, concat('s', id % 9) AS s, id % 4 AS g FROM range(70)");
  }

  /** Both on the driver and in tasks. */
  private static void check(String query, boolean isEarly) {
    for (String threshold : List.of("10m", "-1")) {
      SharedSpark.withSettings(
          Map.of("spark.sql.autoBroadcastJoinThreshold", threshold),
          () ->
              TABLES.check(
                  query,
                  ran ->
                      assertThat(ran.scans(TABLES.onWinnow("{fact}")))
                          .isNotEmpty()
                          .allMatch(scan -> (scan.source().buffers() != null) == isEarly)));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count(*), count(n), sum(n), avg(n), min(n), max(f.s)",
        "sum(small), avg(small), sum(wide), avg(wide), try_sum(wide), try_avg(wide)",
        "sum(x), avg(x), sum(x * n + 1), sum(n * j), sum(small * (1 - wide))",
        "sum(n) / count(*), min(d.s), max(d.id + j), count(DISTINCT d.id)",
        "count(DISTINCT j), sum(n)"
      })
  void eachFunctionGivesItsOwnTypeAndValue(String calls) {
    check("SELECT d.g, " + calls + JOINED + "GROUP BY d.g", true);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{fact} f LEFT JOIN {dim} d ON f.k = d.k GROUP BY d.g",
        "{fact} f RIGHT JOIN {dim} d ON f.k = d.k GROUP BY d.id",
        "{fact} f FULL JOIN {dim} d ON f.k = d.k AND f.j < d.g GROUP BY d.id, f.j",
        "{fact} f JOIN {dim} d ON f.k <=> d.k",
        "{fact} f JOIN {dim} d ON f.k = d.k WHERE f.n > 5",
        "{fact} f JOIN {dim} d ON f.s = d.s JOIN {dim} e ON e.id = f.j GROUP BY e.s",
        "{fact} f JOIN {dim} d ON f.k = d.k AND f.j + 9 < d.g",
        "{fact} f WHERE k IN (SELECT k FROM {dim} WHERE g = 1)",
        "{fact} f WHERE k NOT IN (SELECT k FROM {dim} WHERE g = 2)"
      })
  void repeatedMissingAndNullKeysCountAsTheJoinCountsThem(String from) {
    check("SELECT count(*), count(n), sum(n), avg(wide), max(n) FROM " + from, true);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(huge)",
        "sum(large * 2)",
        "sum(100 DIV f.k)",
        "max(large + large), sum(huge)"
      })
  void rowsThatTheJoinDropsRaiseNoError(String calls) {
    check("SELECT " + calls + JOINED, false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT sum(d.g)" + JOINED,
        "SELECT sum(n) FILTER (WHERE d.g = 1)" + JOINED,
        "SELECT string(zero), count(*)" + JOINED + "GROUP BY 1",
        "SELECT sum(coalesce(n, 5)) FROM {fact} f RIGHT JOIN {dim} d ON f.k = d.k",
        "SELECT count(one) FROM {dim} e LEFT JOIN (SELECT f.j, 1 AS one"
            + JOINED
            + ") x ON e.id = x.j",
        "SELECT /*+ BROADCAST(d) */ sum(n)" + JOINED,
        "SELECT sum(n) FROM {fact} f JOIN {dim} d ON f.id = d.id"
      })
  void whatNeedsEachRowOrGainsNothingIsLeftAlone(String query) {
    check(query, false);
  }

  @Test
  void aTableThatCanBeBroadcastStaysSo() {
    SharedSpark.withSettings(
        Map.of("spark.sql.autoBroadcastJoinThreshold", "1200k"),
        () ->
            TABLES.check(
                "SELECT count(*), sum(n), min(n), max(n) FROM range(500000) r JOIN {fact} f ON r.id = f.k",
                ran -> assertThat(ran.shuffles()).isEmpty()));
  }

  @Test
  void aScalarSubqueryStillFailsOnRepeatedRows() {
    String query =
        "SELECT count(*), max((SELECT j FROM {fact} f WHERE f.k = d.k AND j = 1)) FROM {dim} d";
    assertThatThrownBy(() -> SharedSpark.sql(TABLES.onWinnow(query)))
        .hasMessageContaining("SCALAR_SUBQUERY_TOO_MANY_ROWS");
  }
}
