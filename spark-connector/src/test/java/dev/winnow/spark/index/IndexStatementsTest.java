package dev.winnow.spark.index;

import static dev.winnow.spark.Profiles.rowsRead;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.Warnings;
import dev.winnow.spark.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IndexStatementsTest {
  private final String table = SharedSpark.freshTable();

  @Test
  void createIndexCoversOldRowsAndRewritesNoDataFile() {
    create("");
    insert(0, 4000);
    List<Row> files = sql("SELECT file_path FROM %s.files", table);
    assertThat(needleRows(5)).isGreaterThan(3000);
    sql(
        "create index Needle on %s using BLOOM_FILTER (Trace) options (FPP = 0.001, 'granularity' '1');",
        table);
    assertThat(needleRows(5)).isEqualTo(100);
    assertThat(sql("SELECT file_path FROM %s.files", table)).isEqualTo(files);
    Row shown = sql("SHOW INDEXES ON %s", table).get(0);
    assertThat(shown.mkString("|"))
        .startsWith("Needle|bloom_filter|trace|fpp = 0.001, granularity = 1|")
        .endsWith("|4000|1.0|");
    assertThat(sql("SELECT * FROM %s.indexes", table)).containsExactly(shown);
    sql("CREATE INDEX IF NOT EXISTS needle ON TABLE %s USING set (id)", table);
    assertThat(sql("SHOW INDEXES FROM %s", table)).containsExactly(shown);
    sql("DROP INDEX needle ON %s", table);
    sql("DROP INDEX IF EXISTS needle ON %s", table);
    assertThat(sql("SHOW INDEXES IN %s", table)).isEmpty();
    assertThat(needleRows(5)).isGreaterThan(3000);
  }

  @Test
  void addIndexCoversNewRowsUntilItIsMaterialized() {
    create("");
    insert(0, 3000);
    sql("ALTER TABLE %s ADD INDEX needle trace TYPE bloom_filter(0.001)", table);
    insert(3000, 4000);
    assertThat(coverage()).isEqualTo(0.25);
    assertThat(needleRows(3500)).isBetween(2500L, 3100L);
    sql("ALTER TABLE %s MATERIALIZE INDEX needle", table);
    assertThat(needleRows(5)).isEqualTo(100);
    List<Path> built = indexFiles();
    sql("ALTER TABLE %s MATERIALIZE INDEX", table);
    assertThat(indexFiles()).isEqualTo(built);
    sql("ALTER TABLE %s DROP INDEX needle", table);
    assertThat(sql("SHOW INDEXES ON %s", table)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          day | (day = DATE '2026-01-02') | 0.25
          day | '2026-01-02' | 0.25
          days(ts) | (ts_day = DATE '2026-01-02') | 0.25
          days(ts) | (days(ts) = '2026-01-02') | 0.25
          days(ts) | (ts = TIMESTAMP '2026-01-02 13:00:00') | 0.25
          months(ts) | ('2026-01') | 1.0
          years(day) | 2026 | 1.0
          day, truncate(50, id) | (DATE '2026-01-02', 100) | 0.125
          day | (day = '1999-01-01') | 0.0
          """)
  void materializeKeepsToAPartition(String partitioning, String partition, double share) {
    SharedSpark.withSettings(
        Map.of("spark.sql.session.timeZone", "UTC"),
        () -> {
          sql(
              "CREATE TABLE %s USING winnow PARTITIONED BY (%s) AS SELECT id, day, CAST(day AS TIMESTAMP) AS ts FROM (SELECT id, date_add('2026-01-01', int(id DIV 100)) AS day FROM range(400))",
              table, partitioning);
          sql("ALTER TABLE %s ADD INDEX i id TYPE bloom_filter", table);
          sql("ALTER TABLE %s MATERIALIZE INDEX i IN PARTITION %s", table, partition);
        });
    assertThat(coverage()).isEqualTo(share);
  }

  @Test
  void materializeRepairsDamageAndBuildsChangedBitmaps() throws IOException {
    create(", INDEX needle trace TYPE bloom_filter(0.001)");
    insert(0, 2000);
    insert(2000, 4000);
    sql("ALTER TABLE %s SET TBLPROPERTIES (bitmap_columns = 'kind')", table);
    String count = "SELECT count(*) FROM " + table + " WHERE kind = 3";
    assertThat(rowsRead(count)).isEqualTo(4000);
    for (boolean isDeleted : List.of(false, true)) {
      for (Path file : indexFiles()) {
        if (isDeleted) {
          Files.delete(file);
        } else {
          Files.write(file, new byte[100]);
        }
      }
      SharedCache.clear();
      assertThat(needleRows(5)).isEqualTo(4000);
      sql("ALTER TABLE %s MATERIALIZE INDEX", table);
      assertThat(needleRows(5)).isEqualTo(100);
      assertThat(scalar(count)).isEqualTo(400L);
      assertThat(rowsRead(count)).isZero();
    }
  }

  @Test
  void aBuildThatFailsKeepsItsFinishedStepsAndGoesOnLater() throws IOException {
    sql(
        "CREATE TABLE %s USING winnow PARTITIONED BY (part) AS SELECT id, id DIV 10 AS part FROM range(400)",
        table);
    Path last =
        Storage.localPath((String) sql("SELECT file_path FROM %s.files", table).get(39).get(0));
    Path aside = last.resolveSibling("aside");
    Files.move(last, aside);
    assertThatThrownBy(() -> sql("CREATE INDEX i ON %s USING set (id)", table))
        .hasMessageContaining(last.getFileName().toString());
    assertThat(coverage()).isStrictlyBetween(0.0, 1.0);
    Files.move(aside, last);
    sql("CREATE INDEX IF NOT EXISTS i ON %s USING set (id)", table);
    assertThat(coverage()).isEqualTo(1.0);
  }

  @Test
  void buildsAndWritesAtOnceLoseNothing() {
    create("");
    insert(0, 2000);
    CompletableFuture.allOf(
            CompletableFuture.runAsync(
                () -> sql("CREATE INDEX a ON %s USING bloom_filter (trace)", table),
                task -> new Thread(task).start()),
            CompletableFuture.runAsync(
                () -> sql("CREATE INDEX b ON %s USING set (kind + 1)", table),
                task -> new Thread(task).start()),
            CompletableFuture.runAsync(() -> insert(2000, 4000), task -> new Thread(task).start()))
        .join();
    assertThat(scalar("SELECT count(*) FROM %s", table)).isEqualTo(4000L);
    assertThat(scalar("SELECT count(*) FROM %s.indexes WHERE rows_covered >= 2000", table))
        .isEqualTo(2L);
  }

  @Test
  void indexesFollowRenamesAndDrops() {
    create(
        ", INDEX low lower(`TRACE`) TYPE bloom_filter(0.001), INDEX pair (kind, exists(array(1), x -> x = kind)) TYPE minmax");
    insert(0, 2000);
    sql("ALTER TABLE %s RENAME COLUMN trace TO `new name`", table);
    sql("ALTER TABLE %s RENAME COLUMN kind TO sort", table);
    insert(2000, 4000);
    assertThat(sql("SELECT terms FROM %s.indexes WHERE coverage = 1", table))
        .containsExactly(
            RowFactory.create("lower(`new name`)"),
            RowFactory.create("sort, exists(array(1), x -> x = sort)"));
    assertThat(
            rowsRead(
                "SELECT id FROM " + table + " WHERE lower(`new name`) = lower(hex(xxhash64(5L)))"))
        .isEqualTo(100);
    sql("ALTER TABLE %s DROP COLUMN `new name`", table);
    sql("ALTER TABLE %s ADD COLUMN `new name` STRING", table);
    assertThat(scalar("SELECT name FROM %s.indexes", table)).isEqualTo("pair");
  }

  @Test
  void showCreateTableAndLikeKeepTheIndexes() {
    create(
        ", INDEX `a b` concat(trace, ',)') TYPE ngram(4) GRANULARITY 2, INDEX c (id, kind) TYPE minmax, INDEX d kind TYPE bitmap, INDEX e id TYPE bloom_filter(0.0001)");
    String copy = SharedSpark.freshTable();
    String like = SharedSpark.freshTable();
    sql("%s", ((String) scalar("SHOW CREATE TABLE %s", table)).replace(table, copy));
    sql("CREATE TABLE %s LIKE %s", like, table);
    assertThat(sql("SHOW INDEXES ON %s", table))
        .hasSize(4)
        .isEqualTo(sql("SHOW INDEXES ON %s", copy))
        .isEqualTo(sql("SHOW INDEXES ON %s", like));
  }

  @Test
  void aDamagedSidecarIsWarnedOfOnce() throws IOException {
    create(", INDEX needle trace TYPE bloom_filter");
    insert(0, 1000);
    Path sidecar = indexFiles().get(0);
    Files.write(sidecar, new byte[100]);
    try (Warnings warnings = new Warnings()) {
      needleRows(5);
      needleRows(6);

      assertThat(warnings.messages())
          .singleElement()
          .asString()
          .contains(sidecar + " is damaged", "MATERIALIZE INDEX");
    }
  }

  @Test
  void tablesOfTheSessionCatalogAndOfPathsTakeIndexes() {
    String path = "winnow.`" + SharedSpark.freshPath() + "`";
    for (String name : List.of(SharedSpark.freshSessionTable(), path)) {
      sql(
          "CREATE TABLE %s USING winnow AS SELECT id, CAST(id AS CHAR(8)) AS code FROM range(10)",
          name);
      sql("CREATE INDEX i ON %s USING bloom_filter (id)", name);
      assertThat(sql("SHOW INDEXES ON %s", name).get(0).<Long>getAs("rows_covered")).isEqualTo(10L);
    }
  }

  @Test
  void anExpressionOfACharColumnMatchesDespiteItsPadding() {
    sql("CREATE TABLE %s (code CHAR(4), INDEX low lower(code) TYPE set) USING winnow", table);
    sql("INSERT INTO %s VALUES ('AB')", table);
    String query = "SELECT count(*) FROM " + table + " WHERE lower(code) = 'ab  '";
    assertThat(scalar(query)).isEqualTo(1L);
    assertThat(SharedSpark.explain(query)).contains("Index Filter: low");
  }

  @Test
  void aColumnMayBeCalledIndex() {
    sql(
        "CREATE TABLE %s (index INT, type STRUCT<a: INT, index: STRING>, INDEX type type.a TYPE minmax, INDEX i index TYPE set) USING winnow",
        table);
    assertThat(sql("SELECT terms FROM %s.indexes", table))
        .containsExactly(RowFactory.create("type.a"), RowFactory.create("index"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE INDEX i ON %s USING ngram (id) | id is BIGINT, but ngram takes strings
          CREATE INDEX i ON %s USING set (array(id)) | but set takes values of an atomic type
          CREATE INDEX i ON %s USING btree (id) | "btree" is not a kind of index; use one of minmax
          CREATE INDEX i ON %s (id) | USING
          CREATE INDEX i ON %s USING set (id) INCLUDE (trace) | INCLUDE
          CREATE INDEX i ON %s USING set (id DESC) | DESC
          CREATE INDEX i ON %s USING set (idd) | there is no column "idd"; choose from id
          CREATE INDEX i ON %s USING set (id + rand()) | deterministic
          CREATE INDEX i ON %s USING set (sum(id)) | cannot be indexed
          CREATE INDEX i ON %s USING set (1) | cannot be indexed
          CREATE INDEX i ON %s USING set (id + day(current_date())) | depends on when
          CREATE INDEX i ON %s USING sorted (id + day(DATE 'today')) | depends on when
          CREATE INDEX i ON %s USING sorted (id + day(to_timestamp('10:00'))) | depends on when
          CREATE INDEX i ON %s USING bloom_filter (id) OPTIONS (fpp = 1.5) | fpp of bloom_filter is "1.5"
          CREATE INDEX i ON %s USING bloom_filter (id) OPTIONS (fp = 0.1) | no option "fp"; it takes fpp, granularity
          CREATE INDEX TAKEN ON %s USING set (id) | already exists
          ALTER TABLE %s ADD INDEX i id TYPE set(-1) | max_size of set is "-1"
          ALTER TABLE %s ADD INDEX i id TYPE minmax GRANULARITY 0 | granularity of minmax is "0"
          ALTER TABLE %s ADD INDEX i id TYPE bitmap GRANULARITY 2 | bitmap has no option "granularity"
          ALTER TABLE %s ADD INDEX i id TYPE minmax(3) | too many arguments
          ALTER TABLE %s MATERIALIZE INDEX i | index i does not exist; the table has taken
          ALTER TABLE %s MATERIALIZE INDEX taken IN PARTITION (id = 1) | not partitioned
          DROP INDEX i ON %s | index i does not exist
          CREATE TABLE %s_x (a INT, INDEX i a TYPE token) USING winnow | index i: a is INT
          CREATE INDEX i ON %s_x USING set (id) | cannot be found
          """)
  void aMistakeIsNamedAndChangesNothing(String statement, String message) {
    create(", INDEX taken id TYPE minmax");
    assertThatThrownBy(() -> sql(statement, table)).hasMessageContaining(message);
    assertThat(scalar("SELECT count(*) FROM %s.indexes", table)).isEqualTo(1L);
    assertThat(SharedSpark.spark().catalog().tableExists(table + "_x")).isFalse();
  }

  private void create(String indexes) {
    sql(
        "CREATE TABLE %s (id BIGINT, trace STRING, kind BIGINT%s) USING winnow TBLPROPERTIES (index_granularity = 100, clustering_key = 'id')",
        table, indexes);
  }

  private void insert(int first, int end) {
    sql(
        "INSERT INTO %s SELECT id, hex(xxhash64(id)), id %% 10 FROM range(%d, %d, 1, 1)",
        table, first, end);
  }

  private long needleRows(long id) {
    String query = "SELECT id FROM %s WHERE trace = hex(xxhash64(%dL))".formatted(table, id);
    assertThat(scalar(query)).isEqualTo(id);
    return rowsRead(query);
  }

  private double coverage() {
    return (Double) scalar("SELECT coverage FROM %s.indexes", table);
  }

  private List<Path> indexFiles() {
    return Tables.files(table, "_winnow", ".index");
  }
}
