package dev.winnow.spark.catalyst.join;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.SharedSpark;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BucketsTest {
  private static final Twins TABLES = new Twins();
  private static final String ROWS =
      "SELECT id, IF(id %% 41 = 0, NULL, id * %d %% 900) AS k, CAST(id %% 7 AS INT) AS j,"
          + " concat('s', id %% 50) AS s, named_struct('v', id, 'k', id %% 900) AS n FROM range(%d)";

  @BeforeAll
  static void load() {
    TABLES.add("a", layout("k", 8, "k,j"), ROWS.formatted(7, 40_000));
    TABLES.add("b", layout("k", 4, "k,j"), ROWS.formatted(2, 1_000));
    TABLES.add("odd", layout("k", 3, "id"), ROWS.formatted(3, 700));
    TABLES.add("pair", layout("s,j", 4, "j,s"), ROWS.formatted(5, 900));
    TABLES.add("nested", layout("n.k", 4, "n.k,id:desc"), ROWS.formatted(1, 34_000));
    TABLES.addForeign("plain", SharedSpark.reference(ROWS.formatted(11, 800)));
  }

  private static String layout(String key, int buckets, String order) {
    return "'distribution_key' = '%s', 'bucket_count' = '%d', 'clustering_key' = '%s'"
        .formatted(key, buckets, order);
  }

  private static void check(String query, Consumer<Ran> inspection) {
    SharedSpark.withSettings(
        Map.of("spark.sql.autoBroadcastJoinThreshold", "-1"),
        () -> TABLES.check(query, inspection));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{a} x JOIN {b} y ON x.k = y.k",
        "{b} x LEFT JOIN {a} y ON x.k = y.k AND y.id < 500",
        "{a} x RIGHT JOIN {b} y ON y.k = x.k",
        "{a} x FULL JOIN {b} y ON x.k = y.k",
        "{a} x JOIN {b} y ON x.j = y.j AND x.k = y.k",
        "{pair} x JOIN {pair} y ON x.s = y.s AND y.j = x.j",
        "{b} x JOIN {a} y ON x.k = y.k JOIN {nested} z ON z.n.k = y.k AND z.j = x.j",
        "{b} x JOIN (SELECT k, max(id) AS id FROM {a} GROUP BY k) y ON x.k = y.k",
        "{a} x JOIN (SELECT * FROM {b} WHERE k = 4) y ON x.k = y.k"
      })
  void joinsOnTheKeyNeedNoShuffle(String join) {
    check(
        "SELECT count(*), sum(hash(x.id, y.id)) FROM " + join,
        ran -> assertThat(ran.shuffles()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, sum(id), count(*) FROM {a} GROUP BY k",
        "SELECT j, k, count(DISTINCT s), percentile(id, 0.5) FROM {a} GROUP BY j, k",
        "SELECT id, rank() OVER (PARTITION BY s, j ORDER BY id) FROM {pair}",
        "SELECT id FROM {b} x WHERE NOT EXISTS (SELECT 1 FROM {a} WHERE k = x.k AND id < x.id)"
      })
  void groupsWindowsAndSubqueriesOnTheKeyNeedNoShuffle(String query) {
    check(query, ran -> assertThat(ran.shuffles()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{plain} y ON x.k = y.k",
        "{odd} y ON x.k = y.k",
        "{b} y ON x.k = y.id",
        "(SELECT k, max(id) AS id FROM {plain} GROUP BY k) y ON x.k = y.k"
      })
  void onlyTheSideThatLacksTheBucketsIsShuffled(String other) {
    check(
        "SELECT count(*), sum(hash(x.id, y.id)) FROM {a} x JOIN " + other,
        ran -> {
          assertThat(ran.shuffles()).hasSize(1);
          assertThat(ran.shuffles().get(0).numPartitions()).isEqualTo(8);
          assertThat(new Ran(ran.shuffles().get(0), false).scans(TABLES.onWinnow("{a}"))).isEmpty();
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /*+ MERGE(x) */ x.id, y.s FROM {a} x JOIN {b} y ON x.j = y.j AND x.k = y.k",
        "SELECT /*+ MERGE(x) */ x.id, y.n FROM {pair} x JOIN {pair} y ON x.s = y.s AND x.j = y.j",
        "SELECT id, sum(id) OVER (PARTITION BY k ORDER BY j) FROM {a} WHERE id <> 5",
        "SELECT id, lag(s) OVER (PARTITION BY n.k ORDER BY id DESC) FROM {nested}",
        "SELECT id FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY j) r FROM {a}) WHERE r = 1"
      })
  void theClusteringOrderSparesTheSort(String query) {
    check(
        query,
        ran -> {
          assertThat(ran.all(SortExec.class)).isEmpty();
          assertThat(ran.all(TieSortExec.class)).isEmpty();
          assertThat(ran.plan().toString()).contains("Merged By");
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "k, j | id, lag(s) OVER (PARTITION BY k ORDER BY j, id DESC) FROM {a}",
        "k | id, sum(id) OVER (PARTITION BY k ORDER BY j DESC) FROM {a}",
        "k | id, sum(id) OVER (PARTITION BY k ORDER BY j NULLS LAST) FROM {a} WHERE s > 's1'",
        "k | id, lag(n) OVER (PARTITION BY k ORDER BY s, id), rank() OVER (PARTITION BY k ORDER BY id) FROM {a}",
        "k | * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id DESC) r FROM {a}) WHERE r < 3",
      })
  void onlyTiesAreSortedWhereTheFilesHaveTheStartOfAnOrder(String merged, String query) {
    check("SELECT " + query, ran -> assertSortsTies(ran, merged));
  }

  private static void assertSortsTies(Ran ran, String mergedBy) {
    assertThat(ran.all(SortExec.class)).isEmpty();
    assertThat(ran.plan().toString()).contains("WinnowSortTies", "Merged By: [" + mergedBy + "]");
  }

  @Test
  void tiesTooLargeToHoldAreSortedToo() {
    TABLES.add(
        "skewed",
        layout("k", 1, "k"),
        "SELECT id, IF(id % 100 = 0, id % 700, id % 2 * 300 + 1) AS k, md5(string(id)) AS s FROM range(200000)");
    check(
        "SELECT count(*), sum(hash(id, k, n)) FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY s) n FROM {skewed})",
        ran -> assertSortsTies(ran, "k"));
  }

  @Test
  void aJoinsKeysReachTheScanBelowSortedTies() {
    TABLES.check(
        "SELECT x.id, x.r FROM (SELECT id, k, rank() OVER (PARTITION BY k ORDER BY s) r FROM {a}) x JOIN {plain} y ON x.k = y.k AND y.id < 9",
        ran -> {
          assertSortsTies(ran, "k");
          assertThat(ran.total(TABLES.onWinnow("{a}"), "numOutputRows")).isLessThan(4_000);
        });
  }

  @Test
  void filesAreMergedOnlyForAnOrderThatTheyHave() {
    TABLES.add("other", layout("k", 2, "j,k"), ROWS.formatted(1, 34_000));
    check(
        "SELECT id, sum(id) OVER (PARTITION BY k ORDER BY j) FROM {other}",
        ran -> assertThat(ran.plan().toString()).contains("Buckets:").doesNotContain("Merged By"));
  }

  @Test
  void aBucketOfTooManyFilesIsSortedInstead() {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow PARTITIONED BY (p) TBLPROPERTIES (%s)"
            + " AS SELECT id AS k, id AS p FROM range(130)",
        table, layout("k", 1, "k"));
    String join =
        "SELECT /*+ MERGE(x) */ count(*) FROM %s x JOIN %<s y ON x.k = y.k WHERE x.p < "
            .formatted(table);
    assertThat(SharedSpark.explain(join + 5))
        .containsOnlyOnce("Merged By")
        .containsOnlyOnce("Sort [");
    assertThat(SharedSpark.scalar(join + 5)).isEqualTo(5L);
  }

  @Test
  void manyFilesOfWideRowsAreSortedWholeRatherThanByTies() {
    String table = SharedSpark.freshTable();
    String texts =
        IntStream.range(0, 40).mapToObj(i -> "'a' AS s" + i).collect(Collectors.joining(", "));
    sql(
        "CREATE TABLE %s USING winnow PARTITIONED BY (p) TBLPROPERTIES (%s)"
            + " AS SELECT id, id %% 50 AS k, id %% 10 AS p, %s FROM range(40000)",
        table, layout("k", 1, "k"), texts);
    String ranked = ", rank() OVER (PARTITION BY k ORDER BY id) FROM " + table;
    assertThat(SharedSpark.explain("SELECT s0" + ranked)).contains("WinnowSortTies");
    assertThat(SharedSpark.explain("SELECT *" + ranked))
        .contains("Sort [")
        .doesNotContain("Merged By");
  }

  @Test
  void anOrderEndsAtSignedZerosAndAtCollations() {
    TABLES.add(
        "tricky",
        layout("k", 2, "k,d,id"),
        "SELECT id, id % 2 AS k, IF(id % 4 < 2, -0.0D, 0.0D) AS d FROM range(40000)");
    check(
        "SELECT id, row_number() OVER (PARTITION BY k ORDER BY d, id) FROM {tricky}",
        ran -> assertSortsTies(ran, "k, d"));
    TABLES.add(
        "cased",
        layout("k", 2, "k,s"),
        "SELECT id, id % 2 AS k, IF(id % 4 < 2, 'a', 'B') COLLATE UTF8_LCASE AS s FROM range(40000)");
    check(
        "SELECT id, rank() OVER (PARTITION BY k ORDER BY s) FROM {cased}",
        ran -> assertSortsTies(ran, "k"));
  }

  @Test
  void scansThatGainNothingIgnoreTheBuckets() {
    check(
        "SELECT count(*) FROM {a} x JOIN {b} y ON x.id = y.id WHERE x.k < y.k",
        ran -> assertThat(ran.plan().toString()).doesNotContain("Buckets:"));
  }

  @Test
  void keysOfAnotherTypeOrLayoutAreShuffled() {
    TABLES.add("widened", layout("j", 4, "j"), ROWS.formatted(1, 600));
    String join = "SELECT count(*) FROM {widened} x JOIN {b} y ON x.j = y.k";
    check(join, ran -> assertThat(ran.shuffles()).hasSize(1));
    sql(TABLES.onWinnow("ALTER TABLE {widened} ALTER COLUMN j TYPE BIGINT"));
    check(join, ran -> assertThat(ran.shuffles()).hasSize(1));
  }

  @Test
  void aSideThatProvablyFitsIsHashed() {
    String join = "SELECT count(*), sum(y.id) FROM {a} x JOIN {b} y ON x.k = y.k";
    check(join, ran -> assertThat(ran.all(ShuffledHashJoinExec.class)).hasSize(1));
    check(join + " AND x.s < y.s", ran -> assertThat(ran.all(SortMergeJoinExec.class)).hasSize(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{a} x JOIN {b} y ON x.k = y.k AND y.id < 20",
        "{a} x JOIN {plain} y ON x.k = y.k AND y.id < 20",
        "(SELECT * FROM {plain} WHERE id < 20) y LEFT JOIN {a} x ON x.k = y.k",
        "(SELECT * FROM {plain} WHERE id < 20) x LEFT ANTI JOIN {a} y ON x.k = y.k AND x.j = y.id"
      })
  void theSmallerSideOfEachBucketThinsOutTheLarger(String join) {
    check(
        "SELECT /*+ COALESCE(1) */ x.id, x.k FROM " + join,
        ran -> assertThat(ran.total(TABLES.onWinnow("{a}"), "numOutputRows")).isLessThan(4_000));
  }

  @Test
  void aJoinThatOnlyTestsForAKeyShufflesEachKeyOnce() {
    check(
        "SELECT id FROM {b} x WHERE NOT EXISTS (SELECT 1 FROM {a} WHERE j = x.id)",
        ran -> assertThat(ran.total(TABLES.onWinnow("{a}"), "numOutputRows")).isLessThan(100));
  }

  @Test
  void aLargeBroadcastGivesWayToTheBucketsUnlessItIsAskedFor() {
    String join = " count(*) FROM {a} x JOIN {a} y ON x.k = y.k AND x.id < y.j";
    TABLES.check(
        "SELECT" + join, ran -> assertThat(ran.all(BroadcastHashJoinExec.class)).isEmpty());
    TABLES.check(
        "SELECT /*+ BROADCAST(y) */" + join,
        ran -> assertThat(ran.all(BroadcastHashJoinExec.class)).hasSize(1));
  }
}
