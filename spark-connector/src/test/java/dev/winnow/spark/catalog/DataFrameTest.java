package dev.winnow.spark.catalog;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.table.QueryVersions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

class DataFrameTest {
  private final String path = freshPath().toString();

  private static DataFrameWriter<Row> write(String select) {
    return spark().sql("SELECT " + select).write().format("winnow");
  }

  private Dataset<Row> load() {
    return spark().read().format("winnow").load(path);
  }

  private String loaded() {
    return Tables.text(load().collectAsList());
  }

  @ParameterizedTest
  @CsvSource({"append, [1] [2]", "overwrite, [2]", "ignore, [1]"})
  void everyModeCreatesATableAndThenMeansWhatItSays(String mode, String expected) {
    write("1 AS a").mode(mode).save(path);
    write("2 AS a").mode(mode).save(path + "/");
    assertThatThrownBy(() -> write("3 AS a").save("file://" + path))
        .hasMessageContaining("already exists");
    assertThat(loaded()).isEqualTo(expected);
  }

  @Test
  void anOverwriteThatForgetsTheFormatKeepsTheTable() {
    String table = freshSessionTable();
    write("1 AS a").saveAsTable(table);
    assertThatThrownBy(() -> spark().table(table).write().mode("overwrite").saveAsTable(table))
        .hasMessageContaining("add format(\"winnow\")");
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1]");
  }

  @Test
  void aMovedTableSaysWhereItBelongs() throws IOException {
    write("1 AS a").save(path + "-staging");
    Files.move(Path.of(path + "-staging"), Path.of(path));
    assertThatThrownBy(this::load).hasMessageContaining("was made at file:" + path + "-staging");
  }

  @Test
  void aMissingOrTakenPathRaisesWhatJobsCatch() {
    assertThatThrownBy(this::load)
        .isInstanceOfSatisfying(
            AnalysisException.class, e -> assertThat(e.getCondition()).isEqualTo("PATH_NOT_FOUND"));
    assertThatThrownBy(() -> sql("SELECT * FROM winnow.`%s`", path))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("no Winnow table at file:" + path);
    assertThat(Tables.exists("winnow.`" + path + "`")).isFalse();

    write("1 AS a").saveAsTable("winnow.`" + path + "`");
    assertThatThrownBy(() -> write("2 AS a").save(path))
        .isInstanceOfSatisfying(
            AnalysisException.class,
            e -> assertThat(e.getCondition()).isEqualTo("PATH_ALREADY_EXISTS"));
    assertThat(
            rows(
                "SELECT * FROM winnow.`%s`",
                Path.of("").toAbsolutePath().relativize(Path.of(path))))
        .isEqualTo("[1]");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1.5D",
    "1, 1.5",
    "1.5, 1.25",
    "1F, 0.1D",
    "current_date(), now()",
    "array(1), array(1.5D)"
  })
  void aSaveNeverRoundsValuesToTheTablesType(String stored, String finer) {
    write(stored + " AS a").save(path);
    assertThatThrownBy(() -> write(finer + " AS a").mode("overwrite").save(path))
        .hasMessageContaining("would round");
  }

  @Test
  void aRetriedOverwriteOfTheSchemaKeepsLaterRows() {
    write("1 AS a").save(path);
    DataFrameWriter<Row> job =
        write("2 AS b")
            .mode("overwrite")
            .option("overwriteSchema", true)
            .option("txnAppId", "job")
            .option("txnVersion", 1);
    job.save(path);
    write("3 AS b").mode("append").save(path);
    job.save(path);
    assertThat(loaded()).isEqualTo("[2] [3]");
  }

  @Test
  void optionsGiveTheLayoutAndLaterWritesMustAgree() {
    write("1 AS a, 2 AS p")
        .partitionBy("p")
        .option("clustering_key", "a")
        .option("fs.secret", "hunter2")
        .save(path);
    write("3 AS P, 4 AS A")
        .partitionBy("P")
        .option("Clustering_Key", " a ")
        .option("compression", "gzip")
        .mode("append")
        .save(path);
    assertThat(loaded()).isEqualTo("[1,2] [4,3]");
    assertThat(load().where("a = 1 AND p = 2").queryExecution().executedPlan().toString())
        .contains("Cluster Filter", "Partition Filter");
    assertThat(rows("SHOW TBLPROPERTIES winnow.`%s`", path))
        .contains("[compression,zstd]")
        .doesNotContain("hunter2");

    assertThatThrownBy(() -> write("1 AS a, 2 AS p").partitionBy("a").mode("append").save(path))
        .hasMessageContaining("its partitioning is");
    assertThatThrownBy(
            () ->
                write("1 AS a, 2 AS p").option("clustering_key", "p").mode("overwrite").save(path))
        .hasMessageContaining("its clustering_key is 'a', not 'p'");
    assertThatThrownBy(
            () -> write("1 AS a, 2 AS p").option("clustring_key", "a").mode("append").save(path))
        .hasMessageContaining("did you mean");
    assertThatThrownBy(
            () -> write("1 AS a, 2 AS p").option("primary_key", "a").mode("append").save(path))
        .hasMessageContaining("its primary_key is");
    assertThat(loaded()).isEqualTo("[1,2] [4,3]");
  }

  @Test
  void aSchemaChangesOnlyWhenAnOptionAsks() {
    write("1 AS a, 1 AS k, 1 AS gone")
        .option("clustering_key", "k")
        .option("segment_key", "gone")
        .save(path);
    assertThatThrownBy(() -> write("2L AS a, 2 AS k, 'x' AS b").mode("overwrite").save(path))
        .isInstanceOf(AnalysisException.class);
    assertThatThrownBy(
            () ->
                write("2L AS a, int(raise_error('boom')) AS b")
                    .option("mergeSchema", true)
                    .mode("append")
                    .save(path))
        .hasMessageContaining("boom");
    assertThat(load().schema().toDDL()).isEqualTo("a INT,k INT,gone INT");

    write("2L AS a, 'x' AS b").option("mergeSchema", true).mode("append").save(path);
    assertThat(load().schema().toDDL()).isEqualTo("a BIGINT,k INT,gone INT,b STRING");
    assertThat(loaded()).isEqualTo("[1,1,1,null] [2,null,null,x]");

    write("'new' AS a, 3 AS k").option("overwriteSchema", true).mode("overwrite").save(path);
    assertThat(loaded()).isEqualTo("[new,3]");
    assertThat(rows("SHOW TBLPROPERTIES winnow.`%s`", path))
        .contains("[clustering_key,k]", "[segment_key,]");
  }

  @Test
  void aViewOfAPathSeesLaterCommits() {
    write("1 AS a").save(path);
    load().createOrReplaceTempView("path_view");
    write("2 AS a").mode("append").save(path);
    assertThat(rows("SELECT * FROM path_view")).isEqualTo("[1] [2]");

    write("'x' AS a").option("overwriteSchema", true).mode("overwrite").save(path);
    assertThatThrownBy(() -> sql("SELECT * FROM path_view")).hasMessageContaining("load it again");
  }

  @Test
  void allScansOfOneQuerySeeOneVersion() {
    write("1 AS a").save(path);
    StoredTable table = Place.external(path).table();
    QueryPlanningTracker query = new QueryPlanningTracker(Option.empty());
    TableVersion first = QueryPlanningTracker.withTracker(query, () -> QueryVersions.of(table));
    write("2 AS a").mode("append").save(path);
    assertThat(QueryPlanningTracker.<TableVersion>withTracker(query, () -> QueryVersions.of(table)))
        .isSameAs(first)
        .isNotSameAs(table.current());

    // A DataFrame's writes share one tracker, but are queries of their own.
    Dataset<Row> rows = load();
    String copy = freshPath().toString();
    rows.write().format("winnow").save(copy);
    write("3 AS a").mode("append").save(path);
    rows.write().format("winnow").mode("overwrite").save(copy);
    assertThat(rows("SELECT * FROM winnow.`%s`", copy)).isEqualTo("[1] [2] [3]");
  }

  @Test
  void aCachedReadDoesNotHideAWrite() {
    write("1 AS a").save(path);
    Dataset<Row> cached = load().cache();
    assertThat(cached.count()).isEqualTo(1);
    write("2 AS a").mode("append").save(path);
    assertThat(cached.count()).isEqualTo(2);
    sql("INSERT INTO winnow.`%s` VALUES (3)", path);
    assertThat(loaded()).isEqualTo("[1] [2] [3]");
    cached.unpersist();
  }

  @Test
  void sqlReachesATableByItsPath() {
    sql("CREATE TABLE winnow.`%s` (a INT)", path);
    sql("INSERT INTO winnow.`%s` VALUES (1)", path);
    sql("ALTER TABLE winnow.`%s` ADD COLUMN b INT", path);
    assertThat(loaded()).isEqualTo("[1,null]");
    assertThat(rows("SELECT record_count FROM winnow.`%s`.files", path)).isEqualTo("[1]");
    assertThatThrownBy(() -> sql("DROP TABLE winnow.`%s`", path)).hasMessageContaining("PURGE");
    sql("DROP TABLE winnow.`%s` PURGE", path);
    assertThatThrownBy(this::load).hasMessageContaining("no Winnow table at");
  }

  @Test
  void aReadMayRepeatTheSchemaButNotContradictIt() {
    write("1 AS a, 2 AS b").save(path);
    assertThat(
            Tables.text(spark().read().format("winnow").schema("b INT").load(path).collectAsList()))
        .isEqualTo("[2]");
    assertThatThrownBy(
            () -> spark().read().format("winnow").schema("b STRING").load(path).collect())
        .hasMessageContaining("leave it out");
  }

  @Test
  void aSessionWithNoCatalogSettingsUsesPaths() {
    SparkSession plain = spark().newSession();
    plain.conf().unset("spark.sql.catalog.winnow");
    plain.conf().unset("spark.sql.catalog.spark_catalog");
    plain.range(3).write().format("winnow").clusterBy("id").save(path);
    assertThat(plain.read().format("winnow").load(path).where("id > 0").count()).isEqualTo(2);
    assertThatThrownBy(() -> plain.sql("CREATE TABLE no_catalog (a INT) USING winnow"))
        .hasMessageContaining("WinnowSessionCatalog");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void saveAsTableKeepsTheLayoutThatItWasGiven(boolean inSession) {
    String table = inSession ? freshSessionTable() : freshTable();
    for (int run = 0; run < 2; run++) {
      write(run + " AS a, 1 AS b")
          .bucketBy(4, "a")
          .sortBy("b")
          .option("segment_key", "b")
          .mode("append")
          .saveAsTable(table);
    }
    write("9 AS x, 9 AS y").insertInto(table);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[0,1] [1,1] [9,9]");

    write("5 AS b, 6 AS a").mode("overwrite").saveAsTable(table);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[6,5]");
    assertThat(Tables.load(table).properties())
        .containsEntry("bucket_count", "4")
        .containsEntry("clustering_key", "b")
        .containsEntry("segment_key", "b");

    write("'other' AS c").mode("overwrite").saveAsTable(table);
    assertThat(rows("SELECT c FROM %s", table)).isEqualTo("[other]");
  }

  @Test
  void writeToCreatesAppendsAndReplaces() throws Exception {
    String table = freshTable();
    spark()
        .range(2)
        .writeTo(table)
        .partitionedBy(col("id"))
        .tableProperty("clustering_key", "id")
        .create();
    spark().range(2, 3).writeTo(table).append();
    assertThat(rows("SHOW PARTITIONS %s", table)).isEqualTo("[id=0] [id=1] [id=2]");
    spark().range(1).writeTo(table).option("distribution_key", "id").createOrReplace();
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[0]");
    spark().range(4).write().mode("overwrite").saveAsTable(table);
    assertThat(Tables.load(table).properties())
        .containsEntry("distribution_key", "id")
        .containsEntry("clustering_key", "");
  }

  @Test
  void jobsThatRaceToCreateAPathAllAppend() {
    IntStream.range(0, 3)
        .mapToObj(
            job ->
                CompletableFuture.runAsync(
                    () -> write(job + " AS a").mode("append").save(path),
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(loaded()).isEqualTo("[0] [1] [2]");
  }
}
