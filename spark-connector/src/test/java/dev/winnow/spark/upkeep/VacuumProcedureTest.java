package dev.winnow.spark.upkeep;

import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.call;
import static dev.winnow.spark.catalog.Tables.count;
import static dev.winnow.spark.catalog.Tables.create;
import static dev.winnow.spark.catalog.Tables.files;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.catalog.Tables.vacuumAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class VacuumProcedureTest {
  private static void age(String table) throws IOException {
    for (Path file : files(table, "")) {
      Files.setLastModifiedTime(
          file,
          FileTime.from(Files.getLastModifiedTime(file).toInstant().minus(Duration.ofDays(10))));
    }
  }

  @Test
  void itsArgumentsChooseTheSnapshots() {
    String table = create("(id INT)");
    IntStream.range(0, 4).forEach(i -> sql("INSERT OVERWRITE %s VALUES (%d)", table, i));
    String everything = "older_than => '2200-01-01'";

    assertThat(call("vacuum", table)).isEmpty();
    assertThat(call("vacuum", table, everything, "dry_run => true"))
        .filteredOn(row -> row.getAs("kind").equals("data"))
        .hasSize(3);
    assertThat(count(table + ".snapshots")).isEqualTo(4);
    call("vacuum", table, everything, "retain_last => 2");

    assertThat(count(table + ".snapshots")).isEqualTo(2);
    assertThat(files(table, "data")).hasSize(2);
    assertThatThrownBy(() -> call("vacuum", table, "retain_last => 0"))
        .hasMessageContaining("retain_last");
  }

  @Test
  void laterSidecarsLastAsLongAsTheirFiles() throws IOException {
    String table = create("(id BIGINT, text STRING)");
    IntStream.range(0, 2)
        .forEach(
            i ->
                sql(
                    "INSERT INTO %s SELECT id, md5(id || '%d') FROM range(0, 100, 1, 1)",
                    table, i));
    sql("CREATE INDEX a ON %s USING bloom_filter (text)", table);
    sql("CREATE INDEX b ON %s USING ngram (text)", table);
    age(table);
    List<Row> indexes = sql("SELECT * FROM %s.indexes", table);

    vacuumAll(table);
    assertThat(call("verify", table)).isEmpty();
    assertThat(sql("SELECT * FROM %s.indexes", table)).isEqualTo(indexes);

    call("compact", table);
    vacuumAll(table);
    assertThat(files(table, "_winnow"))
        .noneMatch(file -> file.getFileName().toString().startsWith("late-"));
    assertThat(TableIndexes.of(Tables.load(table).readVersion()).manifest().sidecars()).isEmpty();
    assertThat(call("verify", table)).isEmpty();
  }

  @Test
  void sidecarsAndRunsAreForgottenInOneCommit() {
    String table = create("(id BIGINT, INDEX a id TYPE sorted)");
    sql("INSERT INTO %s VALUES (1)", table);
    sql("CREATE INDEX b ON %s USING bloom_filter (id)", table);
    sql("INSERT OVERWRITE %s VALUES (2)", table);
    sql("ALTER TABLE %s MATERIALIZE INDEX a", table);
    TableVersion before = Tables.load(table).readVersion();
    assertThat(TableIndexes.of(before).manifest().sidecars()).isNotEmpty();
    assertThat(RunLists.retired(before)).isNotEmpty();

    vacuumAll(table);

    TableVersion after = Tables.load(table).readVersion();
    assertThat(TableIndexes.of(after).manifest().sidecars()).isEmpty();
    assertThat(RunLists.retired(after)).isEmpty();
    // The other commit expires the first snapshot.
    assertThat(after.metadata().previousFiles())
        .hasSize(before.metadata().previousFiles().size() + 2);
  }

  @Test
  void aDeletedKeyStaysDeleted() throws IOException {
    String table =
        create(
            "(id INT, seq INT, op STRING) TBLPROPERTIES (primary_key = 'id', sequence_column = 'seq', bucket_count = 1)");
    String feed = "INSERT INTO " + table + " WITH (delete_when = \"op = 'D'\") VALUES ";
    Stream.of("(1, 1, 'I'), (2, 1, 'I'), (3, 1, 'I')", "(1, 5, 'D')", "(2, 5, 'D')")
        .forEach(values -> sql(feed + values));
    int before = files(table, "_tombstones").size();
    call("compact", table);
    age(table);

    vacuumAll(table);
    sql(feed + "(1, 2, 'I'), (2, 2, 'I')");

    assertThat(rows("SELECT id FROM " + table)).isEqualTo("[3]");
    assertThat(files(table, "_tombstones")).hasSizeLessThan(before);
    assertThat(call("verify", table)).isEmpty();
  }
}
