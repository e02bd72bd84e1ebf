package dev.winnow.spark.key;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.key.KeyedTables.create;
import static dev.winnow.spark.key.KeyedTables.profile;
import static dev.winnow.spark.key.KeyedTables.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.SharedCache;
import java.io.IOException;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What queries see of a table with a primary key, and how much they read. */
class KeyLookupTest {
  private static String table;
  private static Object firstSnapshot;

  /** The rows lie in an order that says nothing of the key, and a tenth are replaced. */
  private static String load() {
    String loaded =
        create(
            "id BIGINT, name STRING, v BIGINT, color STRING, PRIMARY KEY (id, name)",
            "distribution_key = 'id', bucket_count = 2, clustering_key = 'v', bitmap_columns = 'color', on_conflict = 'update', index_granularity = 128");
    sql(
        "INSERT INTO %s SELECT id, 'n' || id %% 7, id * 7919 %% 20000, IF(id %% 10 = 0, 'red', 'blue') FROM range(20000)",
        loaded);
    sql(
        "INSERT INTO %s SELECT id, 'n' || id %% 7, 100 + id %% 1000, 'green' FROM range(0, 20000, 10)",
        loaded);
    return loaded;
  }

  @BeforeAll
  static void loadOnce() {
    table = load();
    firstSnapshot = scalar("SELECT snapshot_id FROM %s.snapshots WHERE parent_id IS NULL", table);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      id = 701 AND name = 'n1'                                   | 1
      id = 700 AND name = 'n0'                                   | 1
      id = 701 AND name = 'n2'                                   | 0
      id IN (1, 2, 15001) AND name IN ('n0', 'n1')               | 2
      (id = 8 AND name = 'n1') OR (id = 19999 AND name = 'n0')   | 2
      """)
  void aWholeKeyIsLookedUpDownToItsRow(String filter, int matches) {
    String query = "SELECT * FROM " + table + " WHERE " + filter;
    assertThat(explain(query)).contains("Key Lookup");
    assertThat(rows("(" + query + ")")).hasSize(matches);
    Map<String, Long> steps = profile(query);
    assertThat(steps.get("Key Lookup")).isBetween((long) matches, matches + 1L);
    assertThat(steps.get("read")).isLessThanOrEqualTo(128L * (matches + 1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 5",
        "id > 5 AND name = 'n1'",
        "id = 5 OR name = 'n1'",
        "id <> 5 AND name = 'n1'"
      })
  void lessThanAWholeKeyIsNoLookup(String filter) {
    assertThat(explain("SELECT * FROM %s WHERE %s", table, filter)).doesNotContain("Key Lookup");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT count(*) FROM %s                                    | 20000
      SELECT count(*) FROM %s WHERE color = 'red'                | 0
      SELECT count(DISTINCT color) FROM %s                       | 2
      SELECT max(color) FROM %s                                  | green
      SELECT min(v) FROM %s                                      | 1
      SELECT v FROM %s ORDER BY v LIMIT 1                        | 1
      SELECT count(*) FROM (SELECT * FROM %s LIMIT 19990)        | 19990
      SELECT count(*) FROM %s WHERE id = 0 AND name = 'n0' AND v = 0 | 0
      """)
  void noReadPathSeesAReplacedRow(String query, String answer) {
    assertThat(scalar(query, table)).hasToString(answer);
  }

  @Test
  void timeTravelSeesTheRowAsItWas() {
    assertThat(rows(table + " VERSION AS OF " + firstSnapshot + " WHERE id = 0 AND name = 'n0'"))
        .containsExactly("0,n0,0,red");
  }

  @Test
  void withoutItsIndexesATableStaysUniqueAndCanBuildThemAgain() throws IOException {
    String damaged = load();
    String query = "SELECT * FROM " + damaged + " WHERE id = 702 AND name = 'n2'";
    FileUtils.deleteDirectory(location(damaged).resolve("_winnow").toFile());
    SharedCache.clear();
    sql("INSERT INTO %s VALUES (701, 'n1', 0, 'new')", damaged);
    assertThat(rows(damaged + " WHERE id = 701 AND name = 'n1'")).containsExactly("701,n1,0,new");
    assertThat(profile(query).get("Key Lookup")).isGreaterThan(5000);
    sql("CREATE INDEX other ON %s USING minmax (v)", damaged);
    assertThat(profile(query).get("Key Lookup")).isEqualTo(1);
  }
}
