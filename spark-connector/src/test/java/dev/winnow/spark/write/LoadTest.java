package dev.winnow.spark.write;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkThrowable;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Observation;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;

class LoadTest {
  private static final String KEYS =
      "'distribution_key'='k', 'bucket_count'='4', 'clustering_key'='k', 'segment_key'='ts'";

  private static String create(String properties) {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (k BIGINT, ts BIGINT, text STRING) USING winnow TBLPROPERTIES (%s)",
        table, properties);
    return table;
  }

  @Test
  void aSmallInsertIsOneTaskWithNoShuffle() throws Exception {
    String table = create(KEYS);
    List<TaskMetrics> tasks =
        tasksOf(() -> sql("INSERT INTO %s VALUES (1, 1, 'a'), (1, 2, 'b'), (1, 3, 'c')", table));

    assertThat(tasks).singleElement().matches(task -> task.outputMetrics().recordsWritten() == 3);
    assertThat(scalar("SELECT count(*) FROM %s.files", table)).isEqualTo(1L);
  }

  @Test
  void manySmallInputPartitionsMakeOneFileABucket() throws Exception {
    String table = create(KEYS);
    List<TaskMetrics> tasks =
        tasksOf(() -> sql("INSERT INTO %s SELECT id, id, 'a' FROM range(0, 50000, 1, 9)", table));

    assertThat(tasks).filteredOn(task -> task.outputMetrics().recordsWritten() > 0).hasSize(1);
    assertThat(sql("SELECT bucket, record_count FROM %s.files ORDER BY 1", table))
        .isEqualTo(
            sql("SELECT pmod(hash(id), 4), count(*) FROM range(50000) GROUP BY 1 ORDER BY 1"));
  }

  @Test
  void aTableWithNoKeysIsWrittenWithoutAShuffle() throws Exception {
    String table = create("'note'='no keys'");
    List<TaskMetrics> tasks =
        tasksOf(() -> sql("INSERT INTO %s SELECT id, id, 'a' FROM range(0, 100000, 1, 2)", table));

    assertThat(tasks).hasSize(2).allMatch(task -> task.shuffleWriteMetrics().bytesWritten() == 0);
    assertThat(scalar("SELECT count(DISTINCT k) FROM %s", table)).isEqualTo(100_000L);
  }

  @Test
  void aHotBucketIsSharedOutBySegmentAndTheQueryRunsOnce() throws Exception {
    String table = create(KEYS + ", 'target_file_size'='512k'");
    String rows =
        "SELECT if(id % 20 = 0, id, 7) k, xxhash64(id) ts, hex(xxhash64(id, 1)) text FROM range(0, 200000, 1, 3)";
    List<TaskMetrics> tasks = tasksOf(() -> sql("INSERT INTO %s %s", table, rows));

    assertThat(tasks.stream().mapToLong(task -> task.inputMetrics().recordsRead()).sum())
        .isEqualTo(200_000);
    assertThat(tasks).allMatch(task -> task.outputMetrics().recordsWritten() < 130_000);
    assertThat(scalar("SELECT count(*) FROM %s.files", table)).matches(files -> (Long) files > 6);
    assertThat(
            sql(
                "SELECT * FROM %1$s.files a JOIN %1$s.files b USING (bucket) WHERE a.file_path < b.file_path"
                    + " AND a.segment_min <= b.segment_max AND b.segment_min <= a.segment_max",
                table))
        .isEmpty();
    assertSameRows("SELECT count(*), sum(hash(k, ts, text)) FROM {t}", table, "(" + rows + ")");
  }

  @Test
  void aFailedQueryKeepsItsErrorAndLeavesNoFile() {
    for (String table : List.of(create(KEYS), create("'note'='no keys'"))) {
      assertThatThrownBy(
              () ->
                  sql(
                      "INSERT INTO %s SELECT id, 1 DIV (id - 99999), 'a' FROM range(0, 100000, 1, 1)",
                      table))
          .isInstanceOfSatisfying(
              SparkThrowable.class,
              error -> assertThat(error.getCondition()).isEqualTo("DIVIDE_BY_ZERO"));
      assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(0L);
      assertThat(Tables.files(table, "", ".parquet")).isEmpty();
    }
  }

  @Test
  void theFilesOfFinishedTasksGoWhenALaterTaskFails() {
    String table = create("'note'='no keys'");
    assertThatThrownBy(
            () ->
                sql(
                    "INSERT INTO %s SELECT id, 1 DIV (id - 599999), 'a' FROM range(0, 600000, 1, 6)",
                    table))
        .hasMessageContaining("DIVIDE_BY_ZERO");

    assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(0L);
    // The one task that ran beside the failing one cleans up after itself, in its own time.
    assertThat(Tables.files(table, "", ".parquet")).hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void observedMetricsOfTheQueryAreReported() throws Exception {
    String table = create(KEYS);
    Observation observation = new Observation();
    spark()
        .sql("SELECT id k, id ts, 'a' text FROM range(40000)")
        .observe(observation, functions.count("*").as("rows"))
        .writeTo(table)
        .append();

    assertThat(observation.getAsJava()).containsEntry("rows", 40_000L);
  }

  private static List<TaskMetrics> tasksOf(Runnable body) {
    List<TaskMetrics> tasks = new CopyOnWriteArrayList<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            tasks.add(end.taskMetrics());
          }
        };
    SharedSpark.drainEvents();
    spark().sparkContext().addSparkListener(listener);
    try {
      body.run();
      SharedSpark.drainEvents();
    } finally {
      spark().sparkContext().removeSparkListener(listener);
    }
    return tasks;
  }
}
