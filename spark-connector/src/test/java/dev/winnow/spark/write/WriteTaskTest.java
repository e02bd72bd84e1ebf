package dev.winnow.spark.write;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.vector.StructVector;
import dev.winnow.spark.catalog.Tables;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.iceberg.DataFile;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the writing task in real Spark tasks, to which something happens. */
class WriteTaskTest {
  private static final String FEW_ROWS = "SELECT id k, id ts, 'a' text FROM range(0, 100, 1, 1)";

  private interface Attempt
      extends BiFunction<WriteTask, Iterator<StructVector>, List<DataFile>>, Serializable {}

  private final String table = freshTable();

  @BeforeEach
  void createTable() {
    sql(
        "CREATE TABLE %s (k BIGINT, ts BIGINT, text STRING) USING winnow"
            + " TBLPROPERTIES ('distribution_key'='k', 'bucket_count'='4', 'segment_key'='ts')",
        table);
  }

  @Test
  void anAttemptThatAnotherHasBeatenDeletesItsFilesAndDoesNotFailTheJob() {
    List<DataFile> files =
        run(
            FEW_ROWS,
            (write, batches) -> {
              TaskContext task = TaskContext.get();
              if (task.attemptNumber() > 0) {
                return List.of();
              }
              int twin = 99;
              SparkEnv.get()
                  .outputCommitCoordinator()
                  .canCommit(task.stageId(), task.stageAttemptNumber(), task.partitionId(), twin);
              return write.apply(batches);
            });

    assertThat(files).isEmpty();
    assertThat(writtenFiles()).isEmpty();
  }

  @Test
  void aTaskThatFailsAfterWritingDeletesItsFiles() {
    assertThatThrownBy(
            () ->
                run(
                    FEW_ROWS,
                    (write, batches) -> {
                      throw new IllegalStateException(write.apply(batches).size() + " files");
                    }))
        .hasMessageContaining("4 files");

    assertThat(writtenFiles()).isEmpty();
  }

  @Test
  void aSkewedLoadSeveralTimesItsMemorySpillsAndStaysInOrder() {
    String rows =
        "SELECT if(id % 20 = 0, id, 7) k, xxhash64(id) ts, repeat(string(id), 100) text FROM range(0, 80000, 1, 1)";
    List<DataFile> files =
        run(
            rows,
            (write, batches) -> {
              // Leaves the writer only its floor of 12 MB, for 40 MB of rows.
              TaskWorkspace rival = new TaskWorkspace(TaskContext.get(), false);
              rival.acquireMemory(Runtime.getRuntime().maxMemory());
              return write.apply(batches);
            });
    StoredTable stored = Tables.load(table).stored();
    new TableCommit(stored, stored.current()).commit(files);

    assertThat(files).hasSizeGreaterThan(10);
    assertThat(
            scalar(
                "SELECT count(*) FROM %1$s.files a JOIN %1$s.files b USING (bucket) WHERE a.file_path < b.file_path"
                    + " AND a.segment_min <= b.segment_max AND b.segment_min <= a.segment_max",
                table))
        .isEqualTo(0L);
    assertSameRows("SELECT count(*), sum(hash(k, ts, text)) FROM {t}", table, "(" + rows + ")");
  }

  private List<DataFile> run(String query, Attempt attempt) {
    WritePlan plan = WritePlan.of(Tables.load(table).readVersion());
    Dataset<Row> rows = spark().sql(query);
    StructType type = rows.schema();
    List<DataFile> files = new ArrayList<>();
    Jobs.run(
        rows.queryExecution().toRdd().toJavaRDD(),
        part ->
            attempt.apply(
                new WriteTask(plan, false),
                new RowBatches(part, type, plan.inputSchema(), 1 << 20)),
        files::addAll);
    return files;
  }

  private List<Path> writtenFiles() {
    return Tables.files(table, "").stream()
        .filter(
            path ->
                !path.startsWith(location(table).resolve("metadata")) && !path.endsWith("claim"))
        .toList();
  }
}
