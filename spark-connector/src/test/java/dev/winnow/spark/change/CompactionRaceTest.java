package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.change.Changes.table;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real threads change a table while another compacts it without pause. The system property {@code
 * winnow.race.rounds} makes a longer run.
 */
class CompactionRaceTest {
  private static final int ROUNDS = Integer.getInteger("winnow.race.rounds", 3);
  private static final int ROWS = 3000;

  @ParameterizedTest
  @ValueSource(strings = {"column", "row,column"})
  void noUpsertMergeOrDeleteIsLostAndNoRowComesBack(String orientation) {
    String t =
        table(
            "id BIGINT, n INT, tag STRING",
            "TBLPROPERTIES (primary_key = 'id', bucket_count = 2, on_conflict = 'update', orientation = '%s')"
                .formatted(orientation),
            "SELECT id, 0, 'first' FROM range(%d)".formatted(ROWS));
    // Each writer owns the ids with one remainder, so all share files and one outcome is right.
    CompletableFuture<Void> writers =
        CompletableFuture.allOf(
            rounds(
                round ->
                    sql(
                        "INSERT INTO %s SELECT id, %d, 'upsert' FROM range(0, %d, 10)",
                        t, round, ROWS)),
            rounds(
                round ->
                    sql(
                        "MERGE INTO %s t USING (SELECT id FROM range(1, %d, 10)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1, tag = 'merge' WHEN NOT MATCHED THEN INSERT (id, n, tag) VALUES (s.id, 1, 'merge')",
                        t, 2 * ROWS)),
            rounds(
                round ->
                    sql(
                        "DELETE FROM %s WHERE id %% 10 = 2 AND id DIV 10 %% %d = %d",
                        t, ROUNDS, round - 1)));
    do {
      sql("CALL winnow.system.compact('%s')", t);
    } while (!writers.isDone());
    writers.join();

    assertThat(rows("SELECT tag, n, count(*), count(DISTINCT id) FROM %s GROUP BY ALL", t))
        .isEqualTo(
            "[first,0,2100,2100] [merge,%1$d,600,600] [upsert,%1$d,300,300]".formatted(ROUNDS));
    assertThat(sql("CALL winnow.system.verify('%s')", t)).isEmpty();
    assertThat((long) scalar("SELECT count(*) FROM %s.snapshots WHERE operation = 'replace'", t))
        .isPositive();
  }

  private static CompletableFuture<Void> rounds(IntConsumer round) {
    return CompletableFuture.runAsync(
        () -> IntStream.rangeClosed(1, ROUNDS).forEach(round), task -> new Thread(task).start());
  }
}
