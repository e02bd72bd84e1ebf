package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.jobsOf;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;

/** Where a query runs when its rows are not spread as the planner would guess. */
class UnevenDataTest {
  @Test
  void fewRowsComeFromOneJobEvenIfOneSplitHasMostOfThem() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES (index_granularity = 32, bitmap_columns = 'pick') AS SELECT id, id a, id b, id c, id d, string(id %% 32) pick, '' text FROM range(0, 120000, 1, 1)",
        table);
    sql(
        "INSERT INTO %s SELECT id, id, id, id, id, '0', repeat('x', 2000) FROM range(0, 4000, 1, 1)",
        table);
    Runnable query =
        () -> assertThat(sql("SELECT * FROM %s WHERE pick = '0'", table)).hasSize(3750 + 4000);

    withSettings(
        Map.of("spark.sql.leafNodeDefaultParallelism", "32"),
        () -> assertThat(jobsOf(query)).isOne());
  }

  @Test
  void manyShortStringsThatPassAgainstTheGuessAreLeftToATask() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s USING winnow AS SELECT IF(id %% 100 = 0, id, 0) n, %s FROM range(150000)",
        table, IntStream.range(0, 12).mapToObj("'x' s%d"::formatted).collect(joining(", ")));

    SparkPlan plan = spark().table(table).where("n = 0").queryExecution().executedPlan();

    assertThat(plan.nodeName()).isEqualTo("WinnowDriver");
    assertThat(plan.execute().toDebugString()).contains("SplitRdd");
    assertThat(plan.execute().count()).isEqualTo(148_501);
  }

  @Test
  void keysWithFewerValuesThanTheFilterAllowsStillMakeFewGroups() {
    String table = freshTable();
    sql("CREATE TABLE %s USING winnow AS SELECT id %% 3 a, id %% 5 b FROM range(50000)", table);
    String query =
        "SELECT a, b, count(*) FROM %s WHERE a BETWEEN 0 AND 200 AND b BETWEEN 0 AND 200 GROUP BY a, b";

    assertThat(sql(query, table)).hasSize(15);
    assertThat(explain(query, table)).contains("WinnowDriver");
  }
}
