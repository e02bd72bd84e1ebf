package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.Warnings;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bitmaps keep rows in chunks of 65,536, so these selections start and end where chunks do. */
class LargeFileTest {
  private static final String ROWS =
      """
      SELECT id, id DIV 65536 AS chunk, id % 2 AS dense, pmod(xxhash64(id), 40) AS sparse,
        IF(id % 9 = 0, NULL, xxhash64(id, 1) % 1000000) AS noise
      FROM range(0, 250000, 1, 1)""";
  private static final String DELETED = "id >= 196608";
  private static final List<String> QUERIES =
      List.of(
          "SELECT count(*), count(noise), min(id), max(id) FROM {t} WHERE %s",
          "SELECT dense, sparse, count(*) FROM {t} WHERE %s GROUP BY ALL",
          "SELECT sparse, count(*) FROM {t} WHERE %s GROUP BY ALL",
          "SELECT count(*), sum(noise) FROM {t} WHERE (%s) AND dense = 1",
          "SELECT id, noise FROM {t} WHERE (%s) AND sparse = 7");

  private static String table;
  private static String thinned;
  private static String reference;
  private static String thinnedReference;

  @BeforeAll
  static void load() {
    table = create(1024);
    reference = SharedSpark.reference(ROWS);
    thinned = create(1000);
    sql("DELETE FROM %s WHERE %s", thinned, DELETED);
    thinnedReference = SharedSpark.reference(ROWS + " WHERE NOT " + DELETED);
  }

  private static String create(int granuleRows) {
    String name = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES (clustering_key = 'id', bitmap_columns = 'chunk,dense,sparse', index_granularity = %d) AS %s",
        name, granuleRows, ROWS);
    assertThat(scalar("SELECT count(*) FROM %s.files", name)).isEqualTo(1L);
    return name;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "id < 196608",
        "id < 65536",
        "id BETWEEN 65535 AND 131072",
        "chunk < 3",
        "chunk IN (0, 3)",
        "chunk = 0 OR noise > 990000"
      })
  void givesTheRowsOfUnprunedParquet(String filter) {
    try (Warnings warnings = new Warnings()) {
      for (String query : QUERIES) {
        assertSameRows(query.formatted(filter), table, reference);
        assertSameRows(query.formatted(filter), thinned, thinnedReference);
      }
      assertThat(warnings.messages()).isEmpty();
    }
  }

  @Test
  void aDeleteTakesNoRowPastItsRange() {
    String changed = create(1024);
    sql("DELETE FROM %s WHERE id < 196608 AND dense = 1", changed);
    assertThat(scalar("SELECT count(*) FROM %s", changed)).isEqualTo(250_000L - 196_608 / 2);
  }
}
