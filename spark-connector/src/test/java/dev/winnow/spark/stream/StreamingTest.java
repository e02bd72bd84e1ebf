package dev.winnow.spark.stream;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.create;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamingTest {
  private final String source = create("(id INT, word STRING)");
  private final Path checkpoint = SharedSpark.freshPath();

  private void append(int... ids) {
    Arrays.stream(ids).forEach(id -> sql("INSERT INTO %s VALUES (%d, 'w%d')", source, id, id % 2));
  }

  private DataStreamWriter<Row> writer(Dataset<Row> stream) {
    return stream
        .writeStream()
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow());
  }

  private static void run(Callable<StreamingQuery> start) throws Exception {
    start.call().awaitTermination();
  }

  /** The ids in each batch that has any. */
  private List<String> batches(String... options) throws Exception {
    var reader = spark().readStream();
    for (int i = 0; i < options.length; i += 2) {
      reader.option(options[i], options[i + 1]);
    }
    List<String> batches = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> collect =
        (rows, number) -> batches.add(Tables.text(rows.select("id").collectAsList()));
    run(writer(reader.table(source)).foreachBatch(collect)::start);
    return batches.stream().filter(batch -> !batch.isEmpty()).toList();
  }

  /** Leaves the checkpoint as a crash does between the sink's commit and Spark's. */
  private void forgetLastCommit() throws IOException {
    try (Stream<Path> commits = Files.list(checkpoint.resolve("commits"))) {
      Path last =
          commits
              .filter(file -> !file.toString().endsWith(".crc"))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      Files.delete(last);
      Files.deleteIfExists(last.resolveSibling("." + last.getFileName() + ".crc"));
    }
  }

  @Test
  void theSourceKeepsToItsLimitsAndPassesOverCompactions() throws Exception {
    assertThat(batches()).isEmpty();
    append(1, 2, 3, 4);
    sql("DELETE FROM %s WHERE id = 2", source);
    assertThat(batches("maxFilesPerTrigger", "2")).containsExactly("[1] [3]", "[4]");
    append(5, 6);
    sql("CALL winnow.system.compact('%s')", source);
    append(7, 8);
    assertThat(batches("maxRowsPerTrigger", "3")).containsExactly("[5] [6] [7]", "[8]");
    append(9, 10);
    assertThat(batches("maxBytesPerTrigger", "1b")).containsExactly("[9]", "[10]");
    assertThatThrownBy(() -> batches("maxFilePerTrigger", "1"))
        .hasMessageContaining("did you mean \"maxFilesPerTrigger\"");
  }

  @Test
  void aChangeOrARollbackStopsTheSourceUnlessItIsToldToSkip() throws Exception {
    append(1);
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", source);
    batches();
    sql("UPDATE %s SET id = -1", source);
    append(2);
    assertThatThrownBy(this::batches)
        .hasMessageContaining("changed or deleted rows")
        .hasMessageContaining("skipChangeCommits");
    assertThat(batches("skipChangeCommits", "true")).containsExactly("[2]");

    sql("CALL winnow.system.rollback('%s', %s)", source, first);
    append(3);
    assertThatThrownBy(this::batches).hasMessageContaining("rolled back");
    assertThat(batches("skipChangeCommits", "true")).containsExactly("[3]");
  }

  @Test
  void onlyAnUnreadExpiredSnapshotStopsTheSource() throws Exception {
    String vacuum = "CALL winnow.system.vacuum('%s', TIMESTAMP '2200-01-01')";
    append(1);
    assertThat(batches("startingVersion", "latest")).isEmpty();
    append(2);
    sql(vacuum, source);
    assertThat(batches("startingVersion", "latest")).containsExactly("[2]");
    append(3, 4);
    sql(vacuum, source);
    assertThatThrownBy(this::batches).hasMessageContaining("has expired");
    assertThat(batches("skipExpiredSnapshots", "true")).containsExactly("[4]");
  }

  @Test
  void aTableTakesEachBatchOnceByTheNamesOfItsColumns() throws Exception {
    String target =
        create(
            "(word STRING, id BIGINT) TBLPROPERTIES (distribution_key = 'id', bucket_count = 2)");
    Callable<StreamingQuery> copy =
        () -> writer(spark().readStream().table(source)).toTable(target);
    append(1, 2);
    run(copy);
    forgetLastCommit();
    append(3);
    run(copy);
    assertThat(rows("SELECT * FROM " + target)).isEqualTo("[w0,2] [w1,1] [w1,3]");
  }

  @Test
  void aPathIsCreatedWithItsOptionsAndTakesEachBatchOnce() throws Exception {
    String target = SharedSpark.freshPath().toString();
    Callable<StreamingQuery> copy =
        () ->
            writer(
                    spark()
                        .readStream()
                        .format("winnow")
                        .load(SharedSpark.location(source).toString()))
                .format("winnow")
                .partitionBy("word")
                .option("clustering_key", "id")
                .start(target);
    append(1, 2);
    run(copy);
    forgetLastCommit();
    append(3);
    run(copy);
    assertThat(rows("SELECT id FROM winnow.`%s`", target)).isEqualTo("[1] [2] [3]");
    assertThat((String) scalar("SHOW CREATE TABLE winnow.`%s`", target))
        .contains("PARTITIONED BY (word)", "'clustering_key' = 'id'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"update", "complete"})
  void anAggregateKeepsItsStateAcrossARepeatedBatch(String mode) throws Exception {
    String target =
        create(
            "(word STRING, count BIGINT) TBLPROPERTIES (primary_key = 'word', bucket_count = 1)");
    Callable<StreamingQuery> count =
        () ->
            writer(spark().readStream().table(source).groupBy("word").count())
                .outputMode(mode)
                .toTable(target);
    append(1, 2);
    run(count);
    forgetLastCommit();
    append(3);
    run(count);
    assertThat(rows("SELECT * FROM " + target)).isEqualTo("[w0,1] [w1,2]");
  }

  @Test
  void theModeUpdateNeedsAPrimaryKey() {
    String target = create("(id INT, word STRING)");
    append(1);
    assertThatThrownBy(
            () ->
                run(
                    () ->
                        writer(spark().readStream().table(source))
                            .outputMode("update")
                            .toTable(target)))
        .hasMessageContaining("declare a primary_key");
  }
}
