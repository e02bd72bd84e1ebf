package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.change.Changes.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.writer.commit.ConcurrentWriteException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Another writer commits at a known moment: each time that a statement computes its new row. */
class ConflictTest {
  private static final Queue<String> RIVALS = new ConcurrentLinkedQueue<>();
  private static final AtomicInteger ATTEMPTS = new AtomicInteger();

  private static final Map<String, String> STATEMENTS =
      Map.of(
          "update", "UPDATE {t} SET n = race(n) + 1 WHERE id = 1 OR n = 50",
          "subquery",
              "UPDATE {t} SET n = race(n) + (SELECT count(*) FROM {t} WHERE id > 2) WHERE id = 1",
          "merge",
              "MERGE INTO {t} t USING (VALUES (1, 1), (2, 2) v(id, n)) s ON t.id = s.id AND t.n + s.n < 50 WHEN MATCHED AND t.id = 1 THEN UPDATE SET n = race(t.n) + 1 WHEN NOT MATCHED THEN INSERT *",
          "insert",
              "MERGE INTO {t} t USING (SELECT 9 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, race(s.id))",
          "append", "INSERT INTO {t} SELECT race(CAST(id AS INT)), 1 FROM range(1)",
          "dynamic",
              "INSERT OVERWRITE {t} WITH (partitionOverwriteMode = 'dynamic') SELECT race(CAST(id AS INT)), 1 FROM range(1)",
          "sync",
              "MERGE INTO {t} t USING (SELECT 1 id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = race(n) + 1 WHEN NOT MATCHED BY SOURCE AND n > 0 THEN DELETE");

  @BeforeAll
  static void registerTheRace() {
    UDF1<Integer, Integer> race =
        value -> {
          ATTEMPTS.incrementAndGet();
          String rival = RIVALS.poll();
          if (rival != null) {
            CompletableFuture.runAsync(
                    () -> Stream.of(rival.split(";")).forEach(SharedSpark::sql),
                    task -> new Thread(null, task, "rival", 0, false).start())
                .join();
          }
          return value;
        };
    spark().udf().register("race", race, DataTypes.IntegerType);
  }

  private static String three() {
    return table("id INT, n INT", "", "VALUES (1, 0), (2, 0), (3, 0)");
  }

  private static void race(String table, String statement, List<String> rivals) {
    RIVALS.clear();
    rivals.forEach(rival -> RIVALS.add(rival.replace("{t}", table)));
    ATTEMPTS.set(0);
    sql(STATEMENTS.get(statement).replace("{t}", table));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      update   | INSERT INTO {t} VALUES (4, 0)                 | 1 | [1,1] [2,0] [3,0] [4,0]
      update   | DELETE FROM {t} WHERE id = 2                  | 1 | [1,1] [3,0]
      update   | UPDATE {t} SET n = 7 WHERE id > 1             | 1 | [1,1] [2,7] [3,7]
      update   | CREATE INDEX i ON {t} USING bloom_filter (id) | 1 | [1,1] [2,0] [3,0]
      update   | ALTER TABLE {t} ADD COLUMN z INT              | 1 | [1,1,null] [2,0,null] [3,0,null]
      update   | UPDATE {t} SET n = 7 WHERE id = 1             | 2 | [1,8] [2,0] [3,0]
      update   | DELETE FROM {t} WHERE id = 1                  | 1 | [2,0] [3,0]
      update   | UPDATE {t} SET n = 50 WHERE id = 3            | 3 | [1,1] [2,0] [3,51]
      update   | INSERT OVERWRITE {t} VALUES (1, 5)            | 2 | [1,6]
      subquery | INSERT INTO {t} VALUES (0, 0)                 | 1 | [0,0] [1,1] [2,0] [3,0]
      subquery | INSERT INTO {t} VALUES (4, 0)                 | 2 | [1,2] [2,0] [3,0] [4,0]
      merge    | INSERT INTO {t} VALUES (1, 60)                | 1 | [1,1] [1,60] [2,0] [3,0]
      merge    | DELETE FROM {t} WHERE id = 3                  | 1 | [1,1] [2,0]
      merge    | DELETE FROM {t} WHERE id = 2                  | 2 | [1,1] [2,2] [3,0]
      insert   | INSERT INTO {t} VALUES (8, 0)                 | 1 | [1,0] [2,0] [3,0] [8,0] [9,9]
      insert   | INSERT INTO {t} VALUES (9, 0)                 | 1 | [1,0] [2,0] [3,0] [9,0]
      sync     | INSERT INTO {t} VALUES (4, 0)                 | 1 | [1,1] [2,0] [3,0] [4,0]
      sync     | INSERT INTO {t} VALUES (4, 1)                 | 2 | [1,1] [2,0] [3,0]
      """)
  void aStatementRunsAgainOnlyIfItsOutcomeMayDiffer(
      String statement, String rival, int computedRows, String expected) {
    String t = three();
    race(t, statement, List.of(rival));
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo(expected);
    assertThat(ATTEMPTS).hasValue(computedRows);
  }

  @Test
  void rowsThatARollbackBringsBackAreChangedToo() {
    String t = table("id INT, n INT", "", "VALUES (1, 0), (2, 50)");
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", t);
    sql("DELETE FROM %s WHERE id = 2", t);
    race(
        t,
        "update",
        List.of("CALL winnow.system.rollback(table => '{t}', snapshot_id => " + first + ")"));
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,1] [2,51]");
  }

  @Test
  void aReplacedTableIsLeftAlone() {
    String t = three();
    assertThatThrownBy(
            () -> race(t, "update", List.of("REPLACE TABLE {t} USING winnow AS SELECT 1 id, 5 n")))
        .isInstanceOf(ConcurrentWriteException.class)
        .hasMessageContaining("replaced");
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,5]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "dynamic", "update"})
  void filesWhosePartitionColumnWasWidenedMeanwhileAreRefused(String statement) {
    String t = table("id INT, n INT", "PARTITIONED BY (n)", "VALUES (1, 1), (2, 1)");

    assertThatThrownBy(
            () -> race(t, statement, List.of("ALTER TABLE {t} ALTER COLUMN n TYPE BIGINT")))
        .isInstanceOf(ConcurrentWriteException.class)
        .hasMessageContaining("widened the partition column \"n\"");

    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,1] [2,1]");
    assertThat(Changes.dataFiles(t)).hasSize(1);
  }

  @Test
  void filesWhosePartitionColumnWasDroppedMeanwhileCanBeReadAndChanged() {
    String t = table("id INT, n INT", "PARTITIONED BY (n)", "VALUES (1, 1), (2, 1)");
    sql("TRUNCATE TABLE %s", t);

    race(
        t,
        "append",
        List.of("ALTER TABLE {t} DROP PARTITION FIELD n; ALTER TABLE {t} DROP COLUMN n"));

    sql("UPDATE %s SET id = id + 5", t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[5]");
  }

  @Test
  void aStatementThatLosesEveryTimeGivesUpAndLeavesNoFile() {
    String t = table("id INT, n INT", "", "VALUES (1, 0)");
    List<String> rivals =
        Collections.nCopies(Retries.MAX_ATTEMPTS, "INSERT OVERWRITE {t} VALUES (1, 7)");
    assertThatThrownBy(() -> race(t, "update", rivals))
        .isInstanceOf(ConcurrentWriteException.class)
        .hasMessageContaining("nothing was committed");
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,7]");
    assertThat(Changes.dataFiles(t)).hasSize(1 + Retries.MAX_ATTEMPTS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "TBLPROPERTIES (primary_key = 'id', bucket_count = 2)"})
  void racingWritersLoseNoIncrementAndInsertEachKeyOnce(String clauses) {
    String t = table("id BIGINT, n INT", clauses, "SELECT id, 0 FROM range(5000)");
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 3)
            .mapToObj(
                writer ->
                    CompletableFuture.runAsync(
                        () -> {
                          for (int round = 0; round < 2; round++) {
                            sql(
                                "MERGE INTO %s t USING (SELECT -1L - %d id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, 1)",
                                t, round);
                            sql("UPDATE %s SET n = n + 1 WHERE id IN (7, 4000)", t);
                            sql(
                                "DELETE FROM %s WHERE id > 9 AND id %% 1000 = %d",
                                t, 10 + 2 * writer + round);
                          }
                        },
                        task -> new Thread(task).start()))
            .toList();
    writers.forEach(CompletableFuture::join);
    assertThat(rows("SELECT * FROM %s WHERE n > 0", t)).isEqualTo("[-1,3] [-2,3] [4000,6] [7,6]");
    assertThat(scalar("SELECT count(*) FROM %s", t)).isEqualTo(5002L - 30);
  }
}
