package dev.winnow.spark.generated;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedWriteTest {
  /** Late in the evening in UTC, so that it is the next day in Tokyo. */
  private static final String TS = "TIMESTAMP '2026-01-01 22:00:00Z'";

  private static final Map<String, String> TOKYO =
      Map.of("spark.sql.session.timeZone", "Asia/Tokyo");
  private static final String ROW = "[1,2026-01-01,n]";

  private final String table = freshTable();

  private void create(String day, String clauses) {
    sql(
        "CREATE TABLE %s (id INT, day DATE %s GENERATED ALWAYS AS (CAST(ts AS DATE)), ts TIMESTAMP,"
            + " note STRING DEFAULT 'n') PARTITIONED BY (day) %s",
        table, day, clauses);
  }

  private String filled(String statement) {
    return statement.replace("{t}", table).replace("{ts}", TS);
  }

  private void run(String statement) {
    withSettings(TOKYO, () -> sql(filled(statement)));
  }

  private String days() {
    return rows("SELECT id, CAST(day AS STRING), note FROM %s", table);
  }

  private Dataset<Row> frame(int id) {
    return spark().sql("SELECT %d AS id, %s AS ts, 'n' AS note".formatted(id, TS));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO {t} VALUES (1, {ts}, 'n')",
        "INSERT INTO {t} VALUES (1, {ts}, DEFAULT)",
        "INSERT INTO {t} VALUES (1, DATE '2026-01-01', {ts}, 'n')",
        "INSERT INTO {t} VALUES (1, DEFAULT, {ts}, DEFAULT)",
        "INSERT INTO {t} SELECT 1, DEFAULT, {ts}, 'n' FROM range(1)",
        "INSERT INTO {t} SELECT *, {ts}, DEFAULT FROM range(1, 2)",
        "INSERT INTO {t} (ts, ID) VALUES ({ts}, 1)",
        "INSERT INTO {t} (DAY, ts, id) VALUES (DEFAULT, {ts}, 1)",
        "INSERT INTO {t} BY NAME SELECT {ts} AS ts, 1 AS id",
        "INSERT INTO {t} PARTITION (day = '2026-01-01') VALUES (1, {ts}, 'n')",
        "INSERT INTO {t} PARTITION (day) VALUES (1, {ts}, 'n')",
        "INSERT INTO IDENTIFIER('{t}') VALUES (1, {ts}, 'n')",
        "WITH s AS (SELECT 1 AS a) INSERT INTO {t} SELECT a, {ts}, DEFAULT FROM s",
        "INSERT OVERWRITE {t} VALUES (1, {ts}, 'n')",
        "INSERT OVERWRITE {t} PARTITION (day = '2026-01-01') (id, ts) VALUES (1, {ts})",
        "INSERT OVERWRITE {t} WITH (partitionOverwriteMode = 'dynamic') VALUES (1, {ts}, 'n')",
        "INSERT INTO {t} REPLACE WHERE day = DATE '2026-01-01' VALUES (1, {ts}, 'n')",
        "INSERT INTO {t} WITH (mergeSchema = true) BY NAME SELECT 1 AS id, {ts} AS ts, 5 AS more",
        "MERGE INTO {t} t USING (SELECT 1 id, {ts} ts, 'n' note) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
        "MERGE INTO {t} t USING (SELECT 1 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, ts) VALUES (id, {ts})",
        "MERGE INTO {t} t USING (SELECT 1 id) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id, day, ts) VALUES (id, DEFAULT, {ts})",
        "MERGE WITH SCHEMA EVOLUTION INTO {t} t USING (SELECT 1 id, {ts} ts, 5 more) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *"
      })
  void eachStatementComputesTheColumnInItsOwnTimeZone(String statement) {
    create("NOT NULL", "");
    run(statement);
    assertThat(days()).isEqualTo(ROW);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO {t} VALUES (2, DATE '2026-01-02', {ts}, 'n')",
        "INSERT INTO {t} VALUES (2, DEFAULT, {ts}, 'n'), (3, DATE '2026-01-02', {ts}, 'n')",
        "INSERT INTO {t} SELECT id, CAST({ts} AS DATE), {ts}, 'n' FROM range(0, 50000, 1, 2)",
        "INSERT OVERWRITE {t} PARTITION (day = '2026-01-02') VALUES (2, {ts}, 'n')",
        "UPDATE {t} SET day = '2026-01-02'",
        "MERGE INTO {t} t USING (SELECT 1 id, DATE '2026-01-02' day, {ts} ts, 'x' note) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *"
      })
  void aContradictionIsNamedAndCommitsNothing(String statement) {
    create("", "");
    run("INSERT INTO {t} VALUES (1, {ts}, 'n')");
    assertThatThrownBy(() -> run(statement))
        .hasMessageContaining(
            "2026-01-02 in the generated column \"day\", but CAST(ts AS DATE) is 2026-01-01");
    assertThat(days()).isEqualTo(ROW);
    assertThat(sql("SELECT * FROM %s.snapshots", table)).hasSize(1);
  }

  @Test
  void aNullIsAValueLikeAnyOther() {
    create("", "");
    for (String statement :
        List.of(
            "INSERT INTO {t} VALUES (1, NULL, {ts}, 'n')",
            "INSERT INTO {t} BY NAME SELECT NULL AS day, {ts} AS ts")) {
      assertThatThrownBy(() -> run(statement))
          .hasMessageContaining("has NULL in the generated column");
    }
    run("INSERT INTO {t} VALUES (1, NULL, NULL, 'n')");
    assertThat(days()).isEqualTo("[1,null,n]");
  }

  @Test
  void aNotNullColumnRefusesANullResult() {
    create("NOT NULL", "");
    assertThatThrownBy(() -> run("INSERT INTO {t} (id) VALUES (1)"))
        .hasMessageContaining("\"day\" is NOT NULL, but CAST(ts AS DATE) is NULL");
  }

  @Test
  void dataFramesMayLeaveTheColumnOut() throws Exception {
    create("NOT NULL", "TBLPROPERTIES (distribution_key = 'day', bucket_count = 2)");
    String path = location(table).toString();
    frame(0).write().format("winnow").mode("append").save(path);
    frame(1).write().format("winnow").mode("overwrite").saveAsTable(table);
    frame(2).write().format("winnow").mode("append").saveAsTable(table);
    frame(3).write().insertInto(table);
    frame(4).writeTo(table).append();
    frame(5)
        .withColumn("more", functions.lit(1))
        .write()
        .format("winnow")
        .option("mergeSchema", true)
        .mode("append")
        .save(path);
    assertThat(rows("SELECT id FROM %s WHERE day = '2026-01-01'", table))
        .isEqualTo("[1] [2] [3] [4] [5]");

    frame(6).writeTo(table).overwritePartitions();
    assertThat(days()).isEqualTo("[6,2026-01-01,n]");
    frame(7).writeTo(table).overwrite(functions.expr("day = '2026-01-01'"));
    assertThat(days()).isEqualTo("[7,2026-01-01,n]");
    frame(1)
        .write()
        .format("winnow")
        .mode("overwrite")
        .option("replaceWhere", "day = '2026-01-01'")
        .save(path);
    assertThat(days()).isEqualTo(ROW);
  }

  @Test
  void updateAndMergeComputeItAgain() {
    create("NOT NULL", "");
    run("INSERT INTO {t} SELECT id, {ts}, 'n' FROM range(1, 5)");
    run("UPDATE {t} SET ts = ts + INTERVAL 1 DAY WHERE id = 1");
    run("UPDATE {t} u SET u.day = DEFAULT WHERE id = 1");
    run(
        """
        MERGE INTO {t} t USING (SELECT id + 1 AS id, ts + INTERVAL 2 DAYS AS ts, 's' AS note FROM {t}) s
        ON t.id = s.id AND day IS NOT NULL
        WHEN MATCHED AND t.id = 2 THEN DELETE
        WHEN MATCHED AND t.id = 3 THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *
        WHEN NOT MATCHED BY SOURCE THEN UPDATE SET note = 'alone'""");
    assertThat(days())
        .isEqualTo("[1,2026-01-02,alone] [3,2026-01-03,s] [4,2026-01-01,n] [5,2026-01-03,s]");
  }

  @Test
  void viewsParametersAndCachesMakeNoDifference() {
    create("NOT NULL", "");
    spark()
        .read()
        .format("winnow")
        .load(location(table).toString())
        .createOrReplaceTempView("by_path");
    spark().table(table).createOrReplaceTempView("by_name");
    sql("CACHE TABLE %s", table);
    spark()
        .sql(
            filled("INSERT INTO {t} VALUES (:id, {ts}, DEFAULT)"), Map.<String, Object>of("id", 1));
    assertThat(days()).isEqualTo(ROW);
    sql("UNCACHE TABLE %s", table);

    run(
        "FROM range(2, 3) INSERT INTO {t} SELECT id, {ts}, 'n' INSERT INTO {t} (id, ts) SELECT id + 1, {ts}");
    run("BEGIN DECLARE n INT DEFAULT 4; INSERT INTO {t} VALUES (n, {ts}, 'n'); END");
    run("INSERT INTO by_name VALUES (5, {ts}, 'n')");
    run(
        "MERGE INTO by_path t USING (SELECT 6 id, {ts} ts, 'n' note) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *");
    frame(7)
        .as("s")
        .mergeInto(table, functions.expr("s.id = %s.id".formatted(table)))
        .whenNotMatched()
        .insertAll()
        .merge();
    assertThat(rows("SELECT id FROM %s WHERE day = '2026-01-01'", table))
        .isEqualTo("[1] [2] [3] [4] [5] [6] [7]");
  }

  @Test
  void aRandomInputIsDrawnOnce() {
    sql("CREATE TABLE %s (a STRING, b STRING GENERATED ALWAYS AS (upper(a)))", table);
    sql("INSERT INTO %s SELECT uuid() FROM range(100)", table);
    sql("UPDATE %s SET a = uuid()", table);
    assertThat(scalar("SELECT count_if(upper(a) = b) FROM %s", table)).isEqualTo(100L);
  }

  @Test
  void aGeneratedKeyServesUpsertsAndFeeds() {
    sql(
        "CREATE TABLE %s (email STRING, n INT, k STRING GENERATED ALWAYS AS (lower(email)),"
            + " twice INT NOT NULL GENERATED ALWAYS AS (n * 2)) TBLPROPERTIES (primary_key = 'k', on_conflict = 'update')",
        table);
    sql("INSERT INTO %s VALUES ('A', 1), ('B', 2), ('C', 3)", table);
    sql("INSERT INTO %s VALUES ('a', 4)", table);
    sql(
        "INSERT INTO %s WITH (delete_when = 'gone') BY NAME SELECT * FROM VALUES ('b', NULL, true), ('D', 5, false) v(email, n, gone)",
        table);
    sql("INSERT INTO %s WITH (delete_when = 'true') BY NAME SELECT 'c' AS k", table);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[D,5,d,10] [a,4,a,8]");
  }

  @Test
  void theRecordedSettingsDecideWhateverTheSessionHas() {
    Map<String, String> lax =
        Map.of("spark.sql.ansi.enabled", "false", "spark.sql.mapKeyDedupPolicy", "LAST_WIN");
    String columns =
        "(s STRING, n INT GENERATED ALWAYS AS (CAST(s AS INT) + 1), m MAP<STRING, INT> GENERATED ALWAYS AS (map('x', 1, s, 2)))";
    String strict = freshTable();
    sql("CREATE TABLE %s %s", strict, columns);
    withSettings(lax, () -> sql("CREATE TABLE %s %s", table, columns));

    // Enough rows for the expression to be compiled on the way.
    sql(
        "INSERT INTO %s SELECT if(id %% 2 = 0, 'x', '2147483647') FROM range(0, 25000, 1, 1)",
        table);
    assertThat(rows("SELECT n, m['x'], count(*) FROM %s GROUP BY ALL", table))
        .isEqualTo("[-2147483648,1,12500] [null,2,12500]");
    withSettings(
        lax,
        () ->
            assertThatThrownBy(() -> sql("INSERT INTO %s VALUES ('y')", strict))
                .hasMessageContaining("CAST_INVALID_INPUT"));
  }

  @Test
  void expressionsOfEveryShapeAreComputed() {
    sql(
        """
        CREATE TABLE %s (s STRUCT<x: INT, y: STRING>, c CHAR(3), l ARRAY<INT>,
          wide BIGINT GENERATED ALWAYS AS (s.x), seven INT GENERATED ALWAYS AS (7),
          padded INT GENERATED ALWAYS AS (length(c)), short STRING GENERATED ALWAYS AS (nvl(s.y, '-')),
          shifted ARRAY<INT> GENERATED ALWAYS AS (transform(l, e -> e + s.x)),
          json STRING GENERATED ALWAYS AS (to_json(s)), within BOOLEAN GENERATED ALWAYS AS (s.x BETWEEN 1 AND 2),
          pair STRUCT<a: INT> GENERATED ALWAYS AS (named_struct('a', nullif(s.x, 1))))""",
        table);
    sql("INSERT INTO %s VALUES (struct(1, 'ab'), 'c', array(1, 2))", table);
    sql("INSERT INTO %s SELECT * FROM %1$s", table);
    assertThat(
            rows(
                "SELECT DISTINCT wide, seven, padded, short, string(shifted), json, within, pair FROM %s",
                table))
        .isEqualTo("[1,7,3,ab,[2, 3],{\"x\":1,\"y\":\"ab\"},true,[null]]");
    sql("UPDATE %s SET s.y = NULL, c = 'ab'", table);
    assertThat(rows("SELECT DISTINCT padded, short FROM %s", table)).isEqualTo("[3,-]");
  }

  @Test
  void streamsMayLeaveTheColumnOut() throws Exception {
    create("NOT NULL", "");
    String source = freshTable();
    frame(1).writeTo(source).create();
    Supplier<DataStreamWriter<Row>> writer =
        () ->
            spark()
                .readStream()
                .table(source)
                .writeStream()
                .trigger(Trigger.AvailableNow())
                .option("checkpointLocation", freshPath().toString());
    writer.get().toTable(table).awaitTermination();
    writer.get().format("winnow").start(location(table).toString()).awaitTermination();
    assertThat(days()).isEqualTo(ROW + " " + ROW);
  }

  @Test
  void withoutTheExtensionsAWriteIsRightOrRefused() throws Exception {
    create("", "");
    SparkSession plain = SharedSpark.withoutExtensions();
    TOKYO.forEach(plain.conf()::set);
    plain.sql(filled("INSERT INTO {t} (id, ts) VALUES (1, {ts})"));
    plain.sql(filled("INSERT INTO {t} VALUES (1, DATE '2026-01-01', {ts}, 'n')"));
    Dataset<Row> frame = plain.sql(filled("SELECT 1 AS id, {ts} AS ts"));
    frame.write().format("winnow").mode("append").save(location(table).toString());

    assertThatThrownBy(() -> plain.sql(filled("INSERT INTO {t} VALUES (1, {ts}, 'n')")))
        .hasMessageContaining("NOT_ENOUGH_DATA_COLUMNS");
    assertThatThrownBy(() -> plain.sql(filled("INSERT INTO {t} VALUES (1, DEFAULT, {ts}, 'n')")))
        .hasMessageContaining("leave the column out");
    assertThatThrownBy(() -> frame.writeTo(table).overwritePartitions())
        .hasMessageContaining("generated columns needs spark.sql.extensions");
    assertThat(
            Tables.text(
                plain
                    .sql(filled("SELECT id, string(day), note FROM {t} WHERE ts = {ts}"))
                    .collectAsList()))
        .isEqualTo(String.join(" ", ROW, ROW, ROW));
  }
}
