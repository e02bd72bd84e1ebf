package dev.winnow.spark.index;

import static dev.winnow.spark.SharedSpark.assertSameOrder;
import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.sorted.LiveRun;
import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.Warnings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows are wide, so that a read of the index takes several tasks. */
class SortedDamageTest {
  private static final String ROWS =
      "SELECT id, IF(id % 50 = 0, NULL, pmod(xxhash64(id), 9000) / 2D - 100) AS k, repeat(sha2(CAST(id AS STRING), 512), 2) || base64(unhex(sha2(CAST(-id AS STRING), 512))) AS text, id % 5 AS other FROM range(60000)";
  private static final String ORDERED = "SELECT k, id, text FROM {t} ORDER BY k DESC, id";
  private static final String LOOKUP = "SELECT * FROM {t} WHERE k = 7";
  private static final String COVERED = "SELECT id FROM {t} WHERE k < -90";
  private static String table;
  private static String reference;

  @BeforeAll
  static void load() {
    table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s USING winnow TBLPROPERTIES ('target_file_size' = '2m') AS %s",
        table, ROWS);
    sql("CREATE INDEX i ON %s USING sorted (k) INCLUDE (id, text)", table);
    sql("DELETE FROM %s WHERE id %% 11 = 0", table);
    reference = SharedSpark.reference("SELECT * FROM (" + ROWS + ") WHERE id % 11 <> 0");
  }

  @Test
  void largeOrderIsSharedAmongTasks() {
    assertSameOrder(ORDERED, table, reference);
    assertThat(explain(ORDERED.replace("{t}", table))).doesNotContain("Sort");
    assertThat(SharedSpark.on(table, ORDERED).rdd().getNumPartitions()).isGreaterThan(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ORDERED,
        "SELECT count(*), max(text), sum(id) FROM {t} WHERE k > 3500 ORDER BY 1",
        "SELECT k, id FROM {t} ORDER BY k DESC, id LIMIT 50"
      })
  void damageMetInMidReadGivesTheSameAnswer(String query) throws IOException {
    Dataset<Row> planned = SharedSpark.on(table, query);
    assertThat(planned.queryExecution().executedPlan().toString()).contains("Index Scan");
    for (FileEntry part : People.coverage(table, "i").runs().get(0).parts()) {
      Path file = Storage.localPath(part.stored().location());
      byte[] bytes = Files.readAllBytes(file);
      // The first pages of the entries' numbers stay intact, so some rows can be read.
      for (int at = 6_000; at < bytes.length * 0.9; at += 100) {
        bytes[at] ^= 1;
      }
      Files.write(file, bytes);
    }
    assertThat(planned.collectAsList()).isEqualTo(SharedSpark.on(reference, query).collectAsList());
    assertThat(explain(query.replace("{t}", table))).doesNotContain("Index Scan");
    repair();
  }

  @ParameterizedTest
  @ValueSource(strings = {".parquet", ".index"})
  void missingFilesMeanAScanUntilTheyAreBuiltAgain(String suffix) throws IOException {
    for (Path file : People.runFiles(table, suffix)) {
      Files.delete(file);
    }
    SharedCache.clear();
    assertSameRows(LOOKUP, table, reference);
    assertSameRows(COVERED, table, reference);
    assertThat(scalar("SELECT coverage FROM %s.indexes", table)).isEqualTo(0.0);
    repair();
  }

  @Test
  void aFailedRunStaysUnusedWhileTheCacheChurns() throws IOException {
    for (Path file : People.runFiles(table, ".parquet")) {
      Files.delete(file);
    }
    SharedCache.clear();
    assertSameRows(COVERED, table, reference);
    record Filler(int number) {}
    for (int i = 0; i < 100; i++) {
      SharedCache.put(new Filler(i), i, Runtime.getRuntime().maxMemory() / 100);
    }
    sql("COMMENT ON TABLE %s IS 'churned'", table);
    assertThat(explain(COVERED.replace("{t}", table))).doesNotContain("Index Scan");
    repair();
  }

  @ParameterizedTest
  @ValueSource(strings = {LOOKUP, COVERED})
  void aRunThatMiscountsTheRowsOfAFileMeansAScan(String query) throws IOException {
    assertScans(
        query,
        source -> Stream.of(new Run.Source(source.location(), source.rows() - 1, false)),
        "miscounts the rows");
  }

  @Test
  void aRunWithEntriesOfAFileThatItDoesNotListMeansAScan() throws IOException {
    List<Run.Source> all = People.coverage(table, "i").runs().get(0).run().sources();
    Run.Source last = all.get(all.size() - 1);
    assertScans(
        COVERED,
        source -> source.equals(last) ? Stream.empty() : Stream.of(source),
        "is of no data file");
  }

  private static void assertScans(
      String query, Function<Run.Source, Stream<Run.Source>> damage, String problem)
      throws IOException {
    LiveRun live = People.coverage(table, "i").runs().get(0);
    Path file = People.runFiles(table, live.name()).get(0);
    Files.delete(file);
    new Run(
            live.run().types(),
            live.run().sources().stream().flatMap(damage).toList(),
            live.run().parts())
        .write(new Storage(Configuration::new), file.toString());
    SharedCache.clear();
    // A version that was queried remembers its runs.
    sql("COMMENT ON TABLE %s IS '%s'", table, live.name());
    try (Warnings warnings = new Warnings()) {
      assertSameRows(query, table, reference);
      assertThat(warnings.messages()).singleElement().asString().contains(problem);
    }
    repair();
  }

  private static void repair() {
    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    assertThat(Profiles.rowsRead("SELECT id FROM " + table + " WHERE k = 7")).isZero();
  }
}
