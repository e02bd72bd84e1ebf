package dev.winnow.spark.index;

import static dev.winnow.spark.SharedSpark.assertSameOrder;
import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.Profiles;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.sorted.NewRuns;
import dev.winnow.writer.sorted.SortedRuns;
import dev.winnow.writer.vacuum.RunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SortedUpkeepTest {
  private static final String LOOKUP = "SELECT id, name FROM %s WHERE score < 700";

  @ParameterizedTest
  @ValueSource(strings = {"column", "row"})
  void everyWayOfWritingAddsItsOwnRun(String orientation) {
    String table = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (id INT, k INT, p INT, INDEX i (k DESC) TYPE sorted INCLUDE (id), PRIMARY KEY (id)) USING winnow PARTITIONED BY (p) TBLPROPERTIES ('orientation' = '%s')",
        table, orientation);
    assertThat(SortedIndex.find(People.version(table), "i").id())
        .isEqualTo("600206fb-c8a1-3e9f-ad68-032c4803f2d8");
    for (String write :
        List.of(
            "INSERT INTO %s SELECT id, id * 2, id %% 2 FROM range(100)",
            "INSERT INTO %s WITH (on_conflict = 'update') SELECT id, id * 3, 0 FROM range(90, 120)",
            "UPDATE %s SET k = k + 1 WHERE k < 20",
            "MERGE INTO %s t USING (SELECT id FROM range(115, 125)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET k = 5 WHEN NOT MATCHED THEN INSERT (id, k, p) VALUES (s.id, 6, 1)",
            "INSERT OVERWRITE %s PARTITION (p = 1) VALUES (500, 7)",
            "INSERT OVERWRITE %s VALUES (1, 2, 3)")) {
      sql(write, table);
      String covered = "SELECT id, k FROM %s WHERE k >= 0".formatted(table);
      assertThat(Profiles.rowsRead(covered)).as(write).isZero();
      assertThat(sql(covered))
          .as(write)
          .containsExactlyInAnyOrderElementsOf(sql("SELECT id, k FROM %s", table));
    }
  }

  @Test
  void smallWritesKeepTheRunsFewAndBuildingLeavesOne() {
    String table = People.create(100, "i (score) INCLUDE (id, name)");
    for (int write = 1; write < 10; write++) {
      sql("INSERT INTO %s %s", table, People.rows(100L * write, 100L * write + 100));
    }
    assertThat(People.coverage(table, "i").runs()).hasSize(3);
    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    assertThat(People.coverage(table, "i").runs()).hasSize(1);
    assertSameRows(LOOKUP.formatted("{t}"), table, SharedSpark.reference(People.rows(0, 1000)));

    sql("CALL winnow.system.vacuum(table => '%s', older_than => current_timestamp())", table);
    SharedCache.clear();
    assertThat(People.runFiles(table, "")).hasSize(3);
    assertThat(RunLists.retired(People.version(table))).isEmpty();
    assertThat(Profiles.rowsRead(LOOKUP.formatted(table))).isZero();
  }

  @Test
  void compactCoversAllFilesAndThenHasNothingToDo() {
    String table = People.create(500);
    sql("ALTER TABLE %s ADD INDEX i score TYPE sorted INCLUDE (id, name)", table);
    sql("INSERT INTO %s %s", table, People.rows(500, 1000));
    assertThat(scalar("SELECT coverage FROM %s.indexes", table)).isEqualTo(0.5);
    String reference = SharedSpark.reference(People.rows(0, 1000));
    assertSameOrder("SELECT id FROM {t} ORDER BY score, id", table, reference);

    StoredTable stored = People.stored(table);
    sql("CALL winnow.system.compact(table => '%s')", table);
    TableVersion merged = stored.current();
    assertThat(Profiles.rowsRead(LOOKUP.formatted(table))).isZero();
    assertThat(People.coverage(table, "i").runs()).hasSize(1);
    sql("CALL winnow.system.compact(table => '%s')", table);
    assertThat(stored.current()).isSameAs(merged);
  }

  @Test
  void automaticCompactionKeepsTheTableCovered() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (id INT, INDEX i id TYPE sorted) USING winnow", table);
    for (int id = 0; id < 16; id++) {
      sql("INSERT INTO %s VALUES (%d)", table, id);
    }
    assertThat(sql("SELECT * FROM %s.files", table)).hasSizeLessThan(16);
    assertThat(scalar("SELECT coverage FROM %s.indexes", table)).isEqualTo(1.0);
    assertThat(scalar("SELECT sum(id) FROM %s WHERE id > 12", table)).isEqualTo(42L);
  }

  @Test
  void verifyComparesRunsWithTheirDataFiles() throws IOException {
    String table = People.create(500, "i (CAST(age AS INT), address.zip) INCLUDE (notes)");
    String verify = "CALL winnow.system.verify(table => '%s')".formatted(table);
    assertThat(sql(verify)).isEmpty();

    Path description =
        People.runFiles(table, ".index").stream()
            .filter(file -> file.getFileName().toString().startsWith("run-"))
            .findAny()
            .orElseThrow();
    Run run = People.coverage(table, "i").runs().get(0).run();
    Files.delete(description);
    assertThat(sql(verify)).hasSize(1);
    List<Run.Source> swapped = List.of(run.sources().get(1), run.sources().get(0));
    new Run(run.types(), swapped, run.parts())
        .write(People.version(table).storage(), description.toString());
    assertThat(sql(verify)).singleElement().asString().contains("not those of its data files");

    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    assertThat(sql(verify)).isEmpty();
  }

  @Test
  void vacuumSparesARunThatIsAboutToBeCommitted() {
    String table = People.create(100, "i (score) INCLUDE (id, name)");
    TableVersion version = People.version(table);
    NewRuns runs = SortedRuns.rebuild(version, SortedIndex.find(version, "i"), RunJob.ENGINE);
    sql("ALTER TABLE %s SET TBLPROPERTIES (note = 'a later commit')", table);
    sql("CALL winnow.system.vacuum(table => '%s', older_than => current_timestamp())", table);
    SortedRuns.commit(People.stored(table), runs);
    assertThat(scalar("SELECT coverage FROM %s.indexes", table)).isEqualTo(1.0);
  }

  @Test
  void timeTravelAndRollbackSeeTheirOwnRows() {
    String table = People.create(2000, "i (score) INCLUDE (id, name)");
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    String reference = SharedSpark.reference(People.rows(0, 2000));
    String query = LOOKUP.formatted("{t}");
    sql("DELETE FROM %s WHERE id %% 2 = 0", table);
    sql("INSERT INTO %s %s", table, People.rows(2000, 3000));
    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    assertSameRows(query, table + " VERSION AS OF " + first, reference);
    assertThat(Profiles.rowsRead(LOOKUP.formatted(table + " VERSION AS OF " + first))).isZero();

    sql("INSERT OVERWRITE %s %s", table, People.rows(5000, 6000));
    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    sql("CALL winnow.system.rollback(table => '%s', snapshot_id => %s)", table, first);
    assertSameRows(query, table, reference);
  }

  @Test
  void changesOfTheSchemaStayRight() {
    String table = People.create(2000, "i (score) INCLUDE (name, address)");
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    String reference = SharedSpark.reference(People.rows(0, 2000));
    sql("ALTER TABLE %s RENAME COLUMN name TO title", table);
    sql("ALTER TABLE %s ALTER COLUMN score TYPE BIGINT", table);
    assertThat(Profiles.rowsRead("SELECT title FROM " + table + " WHERE score < 700")).isZero();

    sql("ALTER TABLE %s DROP COLUMN address.city", table);
    sql("ALTER TABLE %s ADD COLUMN address.city STRING", table);
    assertThat(scalar("SELECT count(address.city) FROM %s WHERE score < 700", table)).isEqualTo(0L);
    sql("ALTER TABLE %s MATERIALIZE INDEX i", table);
    assertSameRows(
        "SELECT address, name FROM {t} WHERE score < 700",
        table + " VERSION AS OF " + first,
        reference);

    sql("ALTER TABLE %s DROP COLUMN title", table);
    assertThat(scalar("SELECT include FROM %s.indexes", table)).isEqualTo("address");
    assertThat(Profiles.rowsRead("SELECT address FROM " + table + " WHERE score < 700")).isZero();
  }

  @Test
  void keyOver32KbIsAnErrorThatCommitsNothing() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (id INT, a STRING, b STRING) USING winnow", table);
    sql("INSERT INTO %s VALUES (1, repeat('a', 32768), repeat('b', 100000)), (2, 'a', 'b')", table);
    sql("CREATE INDEX by_a ON %s USING sorted (a) INCLUDE (b)", table);
    TableVersion before = People.version(table);
    assertThatThrownBy(() -> sql("CREATE INDEX by_b ON %s USING sorted (b)", table))
        .hasMessageContainingAll("index by_b", "32 KB");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (3, repeat('a', 32769), '')", table))
        .hasMessageContainingAll("index by_a", "32769");
    assertThat(People.version(table).metadata().metadataFileLocation())
        .isEqualTo(before.metadata().metadataFileLocation());
    assertThat(SharedSpark.location(table).resolve("data").toFile().list()).hasSize(1);

    sql("DELETE FROM %s WHERE id = 1", table);
    sql("CREATE INDEX by_b ON %s USING sorted (b)", table);
    assertThat(scalar("SELECT id FROM %s WHERE b = 'b'", table)).isEqualTo(2);
  }

  @Test
  void fileInWhichTheExpressionFailsIsScanned() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (age STRING, INDEX i CAST(age AS INT) TYPE sorted) USING winnow", table);
    sql("INSERT INTO %s VALUES ('1'), ('01')", table);
    sql("INSERT INTO %s VALUES ('1'), ('old')", table);
    assertThat(scalar("SELECT coverage FROM %s.indexes", table)).isEqualTo(0.5);
    assertThat(scalar("SELECT count(*) FROM %s WHERE age <> 'old' AND CAST(age AS INT) = 1", table))
        .isEqualTo(3L);
  }

  @Test
  void definitionIsShownAndCopied() {
    String table =
        People.create(
            10,
            "i (team, address.zip desc, CAST(age AS INT) ASC) INCLUDE (name, tags) OPTIONS (hashed)");
    String copy = SharedSpark.freshTable();
    String recreated = SharedSpark.freshTable();
    sql("CREATE TABLE %s LIKE %s", copy, table);
    sql(((String) scalar("SHOW CREATE TABLE %s", table)).replace(table, recreated));
    for (String each : List.of(table, copy, recreated)) {
      assertThat(sql("SELECT name, kind, terms, include, options FROM %s.indexes", each))
          .containsExactly(
              RowFactory.create(
                  "i",
                  "sorted",
                  "team, address.zip DESC, CAST(age AS INT)",
                  "name, tags",
                  "hash_partitions = 16, hashed = true"));
    }
    sql("DROP INDEX i ON %s", table);
    assertThat(RunFiles.of(People.version(table))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (tags)                                                | put it in INCLUDE
          (score, score DESC)                                   | given twice
          (score) INCLUDE (id + 1)                              | INCLUDE takes columns
          (score) INCLUDE (nam)                                 | there is no column
          (score) OPTIONS (granularity = 2)                     | sorted has no option
          (score) OPTIONS (hashed = maybe)                      | true or false
          (score) OPTIONS (hash_partitions = 0)                 | from 1 to 1024
          (score) OPTIONS (hashed = false, hash_partitions = 4) | leave one out
          """)
  void mistakeNamesTheIndexAndTheWayOut(String definition, String remedy) {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (id INT, score INT, tags ARRAY<INT>) USING winnow", table);
    assertThatThrownBy(() -> sql("CREATE INDEX i ON %s USING sorted %s", table, definition))
        .hasMessageContainingAll("index i", remedy);
    assertThat(sql("SHOW INDEXES ON %s", table)).isEmpty();
  }
}
