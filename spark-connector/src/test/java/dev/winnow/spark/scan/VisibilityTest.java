package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.on;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.scan.Events.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VisibilityTest {
  @Test
  void explainNamesTheMechanismsThatApplyAndNoOthers() {
    for (String mode : List.of("", "FORMATTED ", "EXTENDED ", "COST ")) {
      assertThat(explain(mode + "SELECT * FROM %s WHERE user_id = 7", TABLE))
          .contains("Bucket Filter: [user_id = 7]", "Cluster Filter: [user_id = 7]")
          .doesNotContain("Partition Filter", "Segment Filter", "Bitmap Filter");
    }
    assertThat(explain("SELECT * FROM %s WHERE country = 'c1' AND year(ts) = 1970", TABLE))
        .contains("Bitmap Filter: [country = 'c1']", "Segment Filter")
        .doesNotContain("Bucket Filter");
  }

  @ParameterizedTest
  @CsvSource({"user_id = 7, Bucket Filter, 146240", "country = 'c1', Bitmap Filter, 172125"})
  void metricsCountWhatEachMechanismSkippedOnTheDriverAndInTasks(
      String predicate, String step, long skipped) {
    Dataset<Row> rows = on(TABLE, "SELECT trace FROM {t} WHERE " + predicate);
    int count = rows.collectAsList().size();

    var metrics = asJava(rows.queryExecution().executedPlan().collectLeaves().head().metrics());
    assertThat(metrics.get("numOutputRows").value()).isEqualTo(count);
    assertThat(metrics.get("rows skipped by " + step).value()).isEqualTo(skipped);
    assertThat(metrics.get("bytes skipped by " + step).value()).isPositive();
    assertThat(metrics.get("rows read").value()).isGreaterThanOrEqualTo(count);
  }

  @Test
  void profileShowsWhatIsLeftAfterEachStep() {
    List<Row> steps = profile("SELECT * FROM {t} WHERE user_id = 7;");

    assertThat(steps).extracting(row -> row.getString(0)).containsOnly(TABLE);
    assertThat(steps)
        .extracting(row -> row.getString(1))
        .startsWith("table", "Bucket Filter", "Cluster Filter")
        .endsWith("read");
    assertThat(steps.get(0).getLong(3)).isEqualTo(Events.ROWS);
    assertThat(steps.get(1).getLong(2)).isEqualTo(steps.get(0).getLong(2) / 4);
    assertThat(steps.get(steps.size() - 1).getLong(3)).isBetween(40L, 128L);
  }

  @Test
  void whatPartitionsSettleNamesNoIndex() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow PARTITIONED BY (p, q) AS SELECT id, id %% 2 p, string(id %% 3) q FROM range(6000)",
        table);

    assertThat(explain("SELECT * FROM %s WHERE p = 1 AND q = '2'", table))
        .contains("Partition Filter")
        .doesNotContain("Bitmap Filter", "Dictionary Filter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aScalarSubqueryPrunesOnceItHasRun(String isAdaptive) {
    String few =
        "SELECT trace FROM {t} WHERE user_id = (SELECT max(level) FROM {t}) + 5 AND id > (SELECT count(country) FROM {t}) DIV 2";
    List<String> others =
        List.of(
            "SELECT trace FROM {t} WHERE user_id = (SELECT max(id) FROM {t} WHERE id < 0)",
            "SELECT count(*) FROM {t} WHERE id < (SELECT 0 * max(id) FROM {t}) AND id > 1 DIV (SELECT min(id) FROM {t})",
            "SELECT count(*), sum(n) FROM (SELECT level, count(*) n FROM {t} WHERE nested.x > (SELECT min(level) FROM {t}) GROUP BY 1"
                + " UNION ALL SELECT level, count(*) FROM {t} WHERE nested.x > (SELECT max(level) FROM {t}) GROUP BY 1)",
            "SELECT count(*) FROM {t} a JOIN {t} b USING (user_id, ts) WHERE a.id > (SELECT avg(id) FROM {t})");

    SharedSpark.withSettings(
        Map.of("spark.sql.adaptive.enabled", isAdaptive),
        () -> {
          SharedSpark.assertSameRows(few, TABLE, Events.REFERENCE);
          others.forEach(query -> SharedSpark.assertSameRows(query, TABLE, Events.REFERENCE));
          assertThat(profile(few))
              .anyMatch(row -> row.getString(1).equals("Runtime Filter") && row.getLong(3) == 20);
        });
  }

  @Test
  void anInferredNullTestNamesNoIndex() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (k INT, s STRING, INDEX by_k k TYPE minmax) USING winnow", table);
    sql("INSERT INTO %s VALUES (1, 'a'), (2, 'b')", table);

    assertThat(explain("SELECT * FROM %s WHERE concat(k, s) = '1a' AND s > k || ''", table))
        .doesNotContain("Index Filter", "Bitmap Filter");
    assertThat(explain("SELECT * FROM %s WHERE k = 1", table)).contains("Index Filter: by_k");
    assertThat(explain("SELECT * FROM %s WHERE country IS NOT NULL", TABLE))
        .contains("Bitmap Filter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT country, count(*) FROM {t} WHERE country > 'c2' GROUP BY country",
        "SELECT upper(country), count(*), max(country || 'x') FROM {t} GROUP BY 1",
        "SELECT count_if(country = 'c1'), count(*) FILTER (WHERE country IS NULL) FROM {t}",
        "SELECT 6 DIV INT(substr(country, 2)), count(*) FROM {t} WHERE country <> 'c0' GROUP BY 1"
      })
  void profileReadsNothingForACountOverBitmaps(String query) {
    List<Row> steps = profile(query);

    SharedSpark.assertSameRows(query, TABLE, Events.REFERENCE);
    assertThat(steps.get(steps.size() - 1).getLong(3)).isZero();
  }

  @Test
  void profileCoversEveryScanOfAJoinAndOfItsSubqueries() {
    List<Row> steps =
        profile(
            "SELECT count(*) FROM {t} a JOIN {t} b ON a.trace = b.trace"
                + " WHERE a.level = 1 AND b.amount > (SELECT avg(amount) FROM {t})");

    assertThat(steps)
        .filteredOn(row -> row.getString(1).equals("read"))
        .hasSize(3)
        .allMatch(row -> row.getLong(3) > 0);
  }

  @Test
  void profileRunsNothingButAQuery() {
    assertThatThrownBy(() -> profile("DROP TABLE {t}"))
        .hasMessageContaining("must be a single query");
    assertThat(spark().catalog().tableExists(TABLE)).isTrue();
  }

  private static List<Row> profile(String query) {
    return Profiles.steps(query.replace("{t}", TABLE));
  }
}
