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

import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class CompactTest {
  @Test
  void valuesAndLineageOfEveryKindSurvive() {
    String table =
        create(
            "(id BIGINT, s STRUCT<a: INT, b: ARRAY<STRING>>, m MAP<STRING, DOUBLE>, v VARIANT, d DECIMAL(30, 2)) TBLPROPERTIES (clustering_key = 's.a:desc')");
    for (int i = 0; i < 3; i++) {
      sql(
          "INSERT INTO %s SELECT id, IF(id %% 5 = 0, NULL, struct(CAST(id %% 7 AS INT), array('x', NULL))), map('k', id), parse_json('[' || id || ']'), id FROM range(%d, %d)",
          table, i * 50, i * 50 + 50);
    }
    sql("ALTER TABLE %s ADD COLUMN late INT DEFAULT 4", table);
    sql("UPDATE %s SET d = -1 WHERE id = 3", table);
    String query =
        "SELECT id, s, m, to_json(v), d, late, _row_id, _last_updated_sequence_number FROM "
            + table;
    String before = rows(query);

    Row report = call("compact", table).get(0);

    assertThat(rows(query)).isEqualTo(before);
    assertThat(count(table + ".files")).isOne();
    assertThat(report.<Long>getAs("deleted_rows_dropped")).isOne();
    assertThat(call("verify", table)).isEmpty();
    assertThat(call("compact", table).get(0).<Integer>getAs("commits")).isZero();
  }

  @Test
  void whereAndTargetFileSizeSteerIt() {
    String table = create("(id BIGINT, day INT, text STRING) PARTITIONED BY (day)");
    for (int i = 0; i < 3; i++) {
      sql("INSERT INTO %s SELECT id, id %% 2, md5(id || '%d') FROM range(0, 4000, 1, 1)", table, i);
    }
    String counts = "SELECT partition, count(*) FROM " + table + ".files GROUP BY 1";

    call("compact", table, "where => 'day = 1'");
    assertThat(rows(counts)).isEqualTo("[day=0,3] [day=1,1]");
    call("compact", table, "where => 'DAY = 1'", "target_file_size => 30000");
    assertThat(count(table + ".files WHERE partition = 'day=1'")).isBetween(3L, 8L);
    call("compact", table, "target_file_size => '1 MB'");
    assertThat(rows(counts)).isEqualTo("[day=0,1] [day=1,1]");

    assertThatThrownBy(() -> call("compact", table, "target_file_size => 'big'"))
        .hasMessageContaining("target_file_size: 'big' is not a size");
    assertThatThrownBy(() -> call("compact", table, "where => 'dya = 1'"))
        .hasMessageContaining("dya");
    assertThat(count(table)).isEqualTo(12_000);
  }

  @Test
  void theSixteenthSmallFileOfABucketIsMergedUnlessThatIsOff() {
    String table = create("(id INT)");
    IntStream.range(0, 15).forEach(i -> sql("INSERT INTO %s VALUES (%d)", table, i));
    sql("INSERT INTO %s WITH (auto_compact = 'false') VALUES (15)", table);
    assertThat(count(table + ".files")).isEqualTo(16);

    sql("INSERT INTO %s VALUES (16)", table);

    assertThat(count(table + ".files")).isOne();
    assertThat(count(table + ".snapshots")).isEqualTo(18);
    assertThat(rows("SELECT count(DISTINCT id), count(*) FROM " + table)).isEqualTo("[17,17]");
  }

  @Test
  void aMergeThatFailsDoesNotFailTheWrite() throws IOException {
    String table = create("(id INT)");
    IntStream.range(0, 15).forEach(i -> sql("INSERT INTO %s VALUES (%d)", table, i));
    Files.delete(files(table, "data").get(0));

    sql("INSERT INTO %s VALUES (15)", table);

    assertThat(count(table + ".files")).isEqualTo(16);
    assertThat(files(table, "data")).hasSize(15);
  }

  @Test
  void noRowIsLostOrRevivedBesideAppendsUpsertsAndDeletes() throws Exception {
    String table =
        create(
            "(id BIGINT, v INT) TBLPROPERTIES (primary_key = 'id', bucket_count = 2, on_conflict = 'update')");
    sql("INSERT INTO %s SELECT id, 0 FROM range(300)", table);
    int rounds = 20;
    List<IntFunction<String>> writers =
        List.of(
            i ->
                "INSERT INTO %s SELECT id, 0 FROM range(%d, %d)"
                    .formatted(table, 1000 + 10 * i, 1010 + 10 * i),
            i -> "INSERT INTO %s SELECT id, %d FROM range(%d, 100)".formatted(table, i, i),
            i -> "DELETE FROM %s WHERE id = %d".formatted(table, 100 + i),
            i -> "UPDATE %s SET v = v + 1 WHERE id BETWEEN 200 AND 209".formatted(table),
            i ->
                i % 4 == 3
                    ? "CALL winnow.system.compact('%s')".formatted(table)
                    : "CALL winnow.system.vacuum('%s')".formatted(table));
    ExecutorService threads = Executors.newFixedThreadPool(writers.size());
    try {
      List<Future<?>> running = new ArrayList<>();
      writers.forEach(
          writer ->
              running.add(
                  threads.submit(
                      () ->
                          IntStream.range(0, rounds).mapToObj(writer).forEach(SharedSpark::sql))));
      for (Future<?> writer : running) {
        writer.get();
      }
    } finally {
      threads.shutdownNow();
    }
    vacuumAll(table);

    assertThat(rows("SELECT * FROM " + table))
        .isEqualTo(
            rows(
                "SELECT id, CAST(CASE WHEN id < 100 THEN least(id, 19) WHEN id BETWEEN 200 AND 209 THEN 20 ELSE 0 END AS INT) FROM range(1200) WHERE id < 100 OR id BETWEEN 120 AND 299 OR id >= 1000"));
    assertThat(call("verify", table)).isEmpty();
  }
}
