package dev.winnow.spark.index;

import static dev.winnow.spark.SharedSpark.assertSameOrder;
import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.SharedCache;
import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SortedQueryTest {
  private static String table;
  private static String reference;

  @BeforeAll
  static void load() {
    table =
        People.create(
            30_000,
            "by_score (score) INCLUDE (id, name, tags, notes)",
            "by_name (name DESC)",
            "by_lower (lower(name)) INCLUDE (name)",
            "by_zip (Address.Zip) INCLUDE (address)",
            "by_age (CAST(age AS INT)) INCLUDE (id)",
            "by_team (team, score DESC) INCLUDE (id)");
    sql("INSERT INTO %s %s", table, People.rows(30_000, 40_000));
    sql("DELETE FROM %s WHERE id %% 7 = 0", table);
    reference =
        SharedSpark.reference("SELECT * FROM (" + People.rows(0, 40_000) + ") WHERE id % 7 <> 0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          by_score | SELECT id, name, tags, notes FROM {t} WHERE score BETWEEN 500 AND 900
          by_score | SELECT id FROM {t} WHERE score IN (5, 77, 4000, 4001, 4002, 90000)
          by_score | SELECT id FROM {t} WHERE score IS NULL
          by_score | SELECT count(*), sum(id), max(name) FROM {t} WHERE score < 3000
          by_score | SELECT id % 3, count(*) FROM {t} WHERE score < 3000 AND length(name) = 7 GROUP BY 1
          by_name  | SELECT name FROM {t} WHERE name LIKE 'n123%'
          by_zip   | SELECT address FROM {t} WHERE address.zip = 77
          by_zip   | SELECT address.city FROM {t} WHERE address.zip < 50
          by_age   | SELECT id FROM {t} WHERE CAST(age AS INT) BETWEEN 30 AND 35
          by_team  | SELECT id, score FROM {t} WHERE team = 3 AND score > 90000
          by_team  | SELECT id, score FROM {t} WHERE team = 3
          """)
  void coveredQueryReadsNoDataFile(String index, String query) {
    assertSameRows(query, table, reference);
    assertThat(explain(on(query))).contains("Index Scan: " + index + " [covering");
    assertThat(Profiles.rowsRead(on(query))).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          by_score | SELECT * FROM {t} WHERE score BETWEEN 500 AND 520
          by_score | SELECT * FROM {t} WHERE score < 40 AND age LIKE '%1%'
          by_name  | SELECT * FROM {t} WHERE name LIKE 'n1234%'
          by_zip   | SELECT * FROM {t} WHERE address.zip IN (77, 78)
          by_age   | SELECT * FROM {t} WHERE CAST(age AS INT) = 30
          by_team  | SELECT sum(length(age)) FROM {t} WHERE team = 3 AND score > 99000
          """)
  void otherColumnsAreFetchedByPosition(String index, String query) {
    assertSameRows(query, table, reference);
    assertThat(explain(on(query)))
        .contains("Index Scan: " + index + " [fetches rows")
        .containsOnlyOnce("Index Scan");
    assertThat(Profiles.rowsRead(on(query))).isBetween(1L, 2_000L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM {t} WHERE score > 20000",
        "SELECT * FROM {t} WHERE id = 20001 AND score > 50000",
        "SELECT * FROM {t} ORDER BY score"
      })
  void scanIsPreferredWhereItIsCheaper(String query) {
    assertThat(explain(on(query))).doesNotContain("Index Scan");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT score, id, name FROM {t} ORDER BY score, id",
        "SELECT score AS s, id + 1 FROM {t} ORDER BY s DESC NULLS FIRST, id",
        "SELECT score, id FROM {t} ORDER BY score DESC, id LIMIT 100",
        "SELECT * FROM {t} ORDER BY score DESC, id LIMIT 100",
        "SELECT * FROM {t} ORDER BY score NULLS LAST, id DESC LIMIT 10 OFFSET 5",
        "SELECT * FROM {t} WHERE score < 100 ORDER BY score, id",
        "SELECT name FROM {t} ORDER BY name",
        "SELECT * FROM {t} ORDER BY CAST(age AS INT) DESC, id LIMIT 30",
        "SELECT id FROM {t} ORDER BY CAST(age AS INT), id LIMIT 30 OFFSET 10",
        "SELECT lower(name) AS n FROM {t} ORDER BY n DESC",
        "SELECT address.zip FROM {t} ORDER BY address.zip DESC",
        "SELECT id FROM {t} WHERE team = 4 ORDER BY team, score DESC, id LIMIT 20"
      })
  void orderOfTheIndexNeedsNoSort(String query) {
    assertSameOrder(query, table, reference);
    assertThat(explain(on(query)))
        .contains("Index Scan", "in order of")
        .doesNotContain("Sort", "Exchange", "TakeOrdered");
  }

  @Test
  void topRowsReadOnlyTheirOwnGranules() {
    assertThat(Profiles.rowsRead(on("SELECT * FROM {t} ORDER BY score DESC LIMIT 5")))
        .isBetween(1L, 2 * 5 * 64L);
  }

  @Test
  void keysOfAJoinAreLookedUp() {
    String query =
        "SELECT p.* FROM {t} p JOIN (VALUES (77), (4000), (8999)) AS wanted(zip) ON p.address.zip = wanted.zip";
    assertSameRows(query, table, reference);
    assertThat(Profiles.rowsRead(on(query))).isBetween(1L, 2_000L);
  }

  @Test
  void rowsKeepTheirDataFilesName() {
    assertThat(sql(on("SELECT input_file_name() FROM {t} WHERE score < 50")))
        .isNotEmpty()
        .allMatch(row -> row.getString(0).contains(SharedSpark.location(table) + "/data/"));
  }

  @Test
  void equalityReadsOnePartitionOfAHashedIndex() throws IOException {
    String hashed =
        People.create(5_000, "h (score) INCLUDE (id) OPTIONS (hashed = true, hash_partitions = 4)");
    String same = SharedSpark.reference(People.rows(0, 5_000));
    assertSameRows("SELECT id FROM {t} WHERE score < 900", hashed, same);
    assertSameOrder("SELECT id FROM {t} ORDER BY score, id", hashed, same);
    int score = (Integer) scalar("SELECT score FROM %s WHERE id = 5", same);
    String own = "-b" + scalar("SELECT pmod(hash(%d), 4)", score) + "-";
    List<Path> parts = People.runFiles(hashed, ".parquet");
    assertThat(parts).hasSize(4);
    for (Path part : parts) {
      if (!part.getFileName().toString().contains(own)) {
        Files.delete(part);
      }
    }
    SharedCache.clear();
    String query = "SELECT id FROM {t} WHERE score = " + score;
    assertSameRows(query, hashed, same);
    assertThat(Profiles.rowsRead(query.replace("{t}", hashed))).isZero();
  }

  private static String on(String query) {
    return query.replace("{t}", table);
  }
}
