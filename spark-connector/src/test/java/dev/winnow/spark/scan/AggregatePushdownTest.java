package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.assertSameOrder;
import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.jobsOf;
import static dev.winnow.spark.SharedSpark.on;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.scan.Events.REFERENCE;
import static dev.winnow.spark.scan.Events.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AggregatePushdownTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), count(amount), sum(amount), avg(amount), min(trace), max(ts) FROM {t}",
        "SELECT sum(level), avg(level), sum(ratio), avg(ratio), sum(wide), avg(wide) FROM {t}",
        "SELECT sum(CAST(amount AS DECIMAL(7, 2))), try_sum(amount), try_avg(id) FROM {t}",
        "SELECT country, count(*), sum(amount) FROM {t} WHERE amount > 60 GROUP BY country",
        "SELECT country, level, sum(amount * (1 - amount) * 3), max(length(trace)) FROM {t} GROUP BY ALL",
        "SELECT upper(country), min(id), sum(id) + 1 FROM {t} GROUP BY 1 HAVING min(id) > 2",
        "SELECT country, sum(amount), avg(amount) FROM {t} WHERE id % 13 = 0 GROUP BY country",
        "SELECT sum(nested.x), count(nested), count(id) FILTER (WHERE level = 1) FROM {t}",
        "SELECT sum(1), count(1) FROM {t} WHERE trace LIKE '%A_Z'",
        "SELECT ratio, sum(1), max(id) FROM {t} GROUP BY ratio",
        "SELECT level, round(stddev(amount), 6), round(var_pop(ratio), 6) FROM {t} GROUP BY level",
        "SELECT round(variance(level), 6), max(country) FROM {t} WHERE country = 'c1'",
        "SELECT round(stddev(DISTINCT level), 6), round(var_samp(ratio), 6) FROM {t}",
        "SELECT DISTINCT country, level FROM {t} WHERE trace > 'A'",
        "SELECT level, count(DISTINCT country), sum(id) FROM {t} GROUP BY level"
      })
  void fewGroupsAreFinishedOnTheDriverWithNoShuffle(String query) {
    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE)))
        .containsPattern("Aggregates: |Group By: ")
        .doesNotContain("Exchange");
    assertThat(jobsOf(() -> on(TABLE, query).collect())).isLessThanOrEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT sum(hash(*)) FROM (SELECT trace, count(*), sum(amount), avg(wide) FROM {t} GROUP BY trace)",
        "SELECT count(DISTINCT trace), max(id) FROM {t}"
      })
  void manyGroupsAreFinishedBySpark(String query) {
    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE))).contains("Group By: [trace]", "Exchange");
  }

  @Test
  void groupsThatHardlyRepeatAreHandedOnUnmerged() {
    String table = SharedSpark.freshTable();
    // A task's table fills up among the unique keys, and then come many rows of one key.
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES ('clustering_key' = 'id') AS SELECT id, repeat(string(least(id, 110000)), 100) k FROM range(0, 130000, 1, 1)",
        table);
    SharedSpark.withSettings(
        Map.of("spark.sql.leafNodeDefaultParallelism", "1", "spark.sql.adaptive.enabled", "false"),
        () -> {
          var largest =
              on(table, "SELECT count(*), max(n) FROM (SELECT count(*) n FROM {t} GROUP BY k)");

          assertThat(largest.collectAsList()).containsExactly(RowFactory.create(110_001L, 20_000L));
          var scan = largest.queryExecution().executedPlan().collectLeaves().head();
          assertThat(scan.metrics().apply("numOutputRows").value()).isBetween(110_002L, 110_100L);
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM {t} GROUP BY letter",
        "SELECT lower(max(letter)) FROM {t}",
        "SELECT try_sum(id), count(id, country) FROM {t}",
        "SELECT round(skewness(level), 6) FROM {t}",
        "SELECT count(*) FROM {t} WHERE rand() < 2 - level * 0",
        "SELECT country, level, count(*) FROM {t} GROUP BY ROLLUP (country, level)"
      })
  void otherAggregatesAreLeftToSpark(String query) {
    assertSameRows(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE))).doesNotContain("Aggregates: ");
  }

  @Test
  void decimalsAreSummedAsLongsOnlyWhereTheirBoundsAllow() {
    String query = "SELECT sum(hash(*)) FROM (SELECT trace, sum(%s) FROM {t} GROUP BY trace)";

    for (String narrow : List.of("amount", "amount * (1 - amount) + level")) {
      assertSameRows(query.formatted(narrow), TABLE, REFERENCE);
      assertThat(explain(query.formatted(narrow).replace("{t}", TABLE))).contains("UnscaledValue");
    }
    for (String wide : List.of("wide", "amount * id * id", "amount / 3")) {
      assertSameRows(query.formatted(wide), TABLE, REFERENCE);
      assertThat(explain(query.formatted(wide).replace("{t}", TABLE)))
          .doesNotContain("UnscaledValue");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stddev_pop", "stddev_samp", "var_pop", "var_samp"})
  void variancesOfRowsInTheSameOrderAreSparksToTheLastBit(String function) {
    String rows =
        """
        SELECT id, id % 9 k, CAST(sin(id) AS FLOAT) f, CASE id % 9
          WHEN 0 THEN NULL WHEN 1 THEN IF(id = 1, 5D, NULL) WHEN 2 THEN 0.1D WHEN 3 THEN 1e9D + sin(id)
          WHEN 4 THEN IF(id = 13, double('NaN'), id) WHEN 5 THEN IF(id = 14, double('inf'), id)
          WHEN 6 THEN 1e200D * id WHEN 7 THEN -0D ELSE nullif(id % 5, 0) END d
        FROM range(0, 900, 1, 1)""";
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s USING winnow TBLPROPERTIES ('clustering_key' = 'id') AS %s", table, rows);
    String calls = "fn(d), fn(f), fn(id), fn(d) FILTER (WHERE id > 500)".replace("fn", function);

    for (String query :
        List.of(
            "SELECT k, %s FROM {t} GROUP BY k",
            "SELECT %s FROM {t} WHERE k = 3", "SELECT %s FROM {t} WHERE f * f > 2")) {
      assertSameRows(query.formatted(calls), table, "(" + rows + ")");
      assertThat(explain(query.formatted(calls).replace("{t}", table))).contains("moments(d)");
    }
  }

  @Test
  void sumsOverflowAsInSpark() {
    String rows =
        "SELECT 9223372036854775807L - id l, CAST(9e37BD - id AS DECIMAL(38, 0)) d FROM range(5)";
    String reference = SharedSpark.reference(rows);
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s USING winnow AS %s", table, rows);

    for (String aggregate : List.of("sum(l)", "sum(d)", "avg(d)")) {
      String query = "SELECT " + aggregate + " FROM {t}";
      assertThatThrownBy(() -> on(table, query).collect())
          .isInstanceOfSatisfying(
              SparkThrowable.class,
              error -> assertThat(error.getCondition()).isEqualTo("ARITHMETIC_OVERFLOW"));
      SharedSpark.withSettings(
          Map.of("spark.sql.ansi.enabled", "false"), () -> assertSameRows(query, table, reference));
    }
    assertSameRows(
        "SELECT try_sum(l), try_sum(d), try_avg(d), avg(l), sum(d % 1e37BD - 1e37BD) FROM {t}",
        table, reference);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM {t} WHERE country = 'c3' ORDER BY ts DESC LIMIT 10",
        "SELECT id, trace FROM {t} ORDER BY amount NULLS LAST, id DESC LIMIT 7 OFFSET 400",
        "SELECT id + 1 FROM {t} WHERE trace LIKE '%A_B%' ORDER BY country DESC NULLS FIRST, wide LIMIT 5",
        "SELECT id FROM {t} ORDER BY ratio, nested.x DESC, trace LIMIT 2000"
      })
  void topRowsComeFromTheScanWithNoShuffle(String query) {
    assertSameOrder(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE))).containsPattern("Top [0-9]+: ");
    assertThat(jobsOf(() -> on(TABLE, query).collect())).isLessThanOrEqualTo(1);
  }

  @Test
  void anOrderByCollationIsLeftToSpark() {
    String query = "SELECT id FROM {t} ORDER BY letter, id LIMIT 5";

    assertSameOrder(query, TABLE, REFERENCE);
    assertThat(explain(query.replace("{t}", TABLE))).doesNotContain("Top 5");
  }

  @Test
  void limitsAndOffsetsGiveTheRightNumberOfRows() {
    assertSameRows(
        "SELECT count(*) FROM (SELECT id FROM {t} WHERE id % 2 = 1 LIMIT 60000)", TABLE, REFERENCE);
    assertSameRows(
        "SELECT count(*) FROM (SELECT id FROM {t} LIMIT 100 OFFSET 199950)", TABLE, REFERENCE);
    assertThat(sql("SELECT id FROM %s WHERE trace LIKE '%%A_B%%' LIMIT 30 OFFSET 5", TABLE))
        .hasSize(30);
  }
}
