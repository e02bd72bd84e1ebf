package dev.winnow.spark.ddl;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.Tables;
import dev.winnow.spark.types.SparkTypes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.junit.jupiter.api.Test;

class StatementsTest {
  private static final String DEFINITION =
      """
      ( -- a comment, with a bracket (
        id BIGINT NOT NULL COMMENT 'it\\'s a \\\\ key', url VARCHAR(90) DEFAULT 'none', ts TIMESTAMP NOT NULL,
        INDEX by_url url TYPE bloom_filter(0.01) GRANULARITY 4,
        index MAP<STRING, STRUCT<`😀 x`: TINYINT, index: INT>>, type STRING COLLATE UTF8_LCASE, /* , */ `day.of` DATE,
        index both (id, lower(url)) type minmax, INDEX t type TYPE set)
      USING winnow
      PARTITIONED BY (`day.of`, months(ts), bucket(4, id), truncate(2, url))
      CLUSTERED BY (id) SORTED BY (url) INTO 8 BUCKETS
      COMMENT 'events'
      TBLPROPERTIES (bitmap_columns = 'url:auto', segment_key = '', note = 'a \\\\ b');
      """;

  private static String show(String table) {
    return ((String) scalar("SHOW CREATE TABLE %s", table)).replace(table, "{t}");
  }

  @Test
  void aNoBreakSpaceInAPropertyIsASpaceOutsideBackquotes() {
    String table = freshSessionTable();
    sql(
        "CREATE TABLE %s (a INT, `b~c` INT) USING winnow TBLPROPERTIES (clustering_key = 'a~desc,~`b~c`~')"
            .replace('~', '\u00a0'),
        table);
    assertThat(sql("SHOW TBLPROPERTIES %s (clustering_key)", table).get(0).getString(1))
        .isEqualTo("a:desc,`b\u00a0c`");
  }

  @Test
  void likeRefusesToCopyAWinnowTableIntoAnotherFormat() {
    String model = freshSessionTable();
    sql("CREATE TABLE %s (a INT) USING winnow", model);
    assertThatThrownBy(
            () -> sql("CREATE TABLE %s LIKE %s USING parquet", freshSessionTable(), model))
        .hasMessageContaining("LIMIT 0");
  }

  @Test
  void showCreateTableAndLikeMakeTheSameTableAgain() {
    String original = freshTable();
    String shown = freshTable();
    String liked = freshSessionTable();
    sql("CREATE TABLE " + original + DEFINITION);
    sql(show(original).replace("{t}", shown));
    sql("CREATE TABLE IF NOT EXISTS %s LIKE %s", liked, original);

    assertThat(show(original))
        .contains(
            "TYPE bloom_filter(0.01) GRANULARITY 4",
            "TYPE minmax",
            "TYPE set",
            "'bitmap_columns' = 'url:auto'",
            "'clustering_key' = 'url'",
            "bucket(4, id)",
            "COMMENT 'events'")
        .doesNotContain("LOCATION", "iceberg_bucket");
    for (String copy : List.of(shown, liked)) {
      TableVersion expected = Tables.load(original).readVersion();
      TableVersion actual = Tables.load(copy).readVersion();
      assertThat(show(copy)).isEqualTo(show(original));
      assertThat(SparkTypes.toSpark(actual)).isEqualTo(SparkTypes.toSpark(expected));
      assertThat(actual.layout()).isEqualTo(expected.layout());
      assertThat(actual.metadata().spec()).isEqualTo(expected.metadata().spec());
      assertThat(IndexDefinition.of(actual)).hasSize(3).isEqualTo(IndexDefinition.of(expected));
    }
  }

  @Test
  void likeTakesItsOwnClausesAndAnySource() {
    String source = freshTable();
    String copy = freshTable();
    Path folder = freshPath();
    sql(
        "CREATE TABLE %s TBLPROPERTIES (event_time_column = 'a', clustering_key = 'a') AS SELECT 1 AS a, 2 AS b",
        source);
    sql(
        "CREATE TABLE %s LIKE %s LOCATION '%s' TBLPROPERTIES (event_time_column = 'b')",
        copy, source, folder);
    assertThat(show(copy))
        .contains("'segment_key' = 'b'", "'clustering_key' = 'a'", folder.toString());
    assertThat(rows("SELECT * FROM %s", copy)).isEmpty();

    String parquet = freshSessionTable();
    String fromParquet = freshTable();
    sql("CREATE TABLE %s (a CHAR(2), p INT) USING parquet PARTITIONED BY (p)", parquet);
    sql("CREATE TABLE %s LIKE %s", fromParquet, parquet);
    assertThat(show(fromParquet)).contains("a CHAR(2)", "PARTITIONED BY (p)");

    String stillParquet = freshSessionTable().replace("spark_catalog.", "");
    sql("CREATE TABLE %s LIKE %s", stillParquet, parquet.replace("spark_catalog.", ""));
    assertThat(show(stillParquet)).contains("USING parquet");
  }

  @Test
  void describeExtendedShowsTheLayout() {
    String table = freshTable();
    sql("CREATE TABLE " + table + DEFINITION);
    assertThat(rows("DESCRIBE EXTENDED %s", table))
        .contains(
            "[url,varchar(90),null]",
            "[Type,MANAGED,]",
            "[Comment,events,]",
            "[distribution_key,id,]",
            "[bitmap_columns,url:auto,]",
            "[index_granularity,1024,]");
  }

  @Test
  void partitionsAreShownDroppedAndTruncated() {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT, p TINYINT, d DATE) PARTITIONED BY (p, d)", table);
    sql(
        "INSERT INTO %s VALUES (1, 1, DATE '2026-01-01'), (2, 1, NULL), (3, 2, DATE '2026-01-01'), (4, 3, NULL)",
        table);
    assertThat(rows("SHOW PARTITIONS %s PARTITION (p = 1)", table))
        .isEqualTo("[p=1/d=2026-01-01] [p=1/d=null]");

    sql(
        "ALTER TABLE %s DROP PARTITION (p = 3, d = NULL), PARTITION (p = 1, d = '2026-01-01')",
        table);
    assertThat(rows("SELECT a FROM %s", table)).isEqualTo("[2] [3]");
    sql("TRUNCATE TABLE %s PARTITION (p = 1)", table);
    assertThat(rows("SHOW PARTITIONS %s", table)).isEqualTo("[p=2/d=2026-01-01]");

    String hidden = freshTable();
    sql("CREATE TABLE %s PARTITIONED BY (months(d)) AS SELECT * FROM %s", hidden, table);
    assertThat(rows("SHOW PARTITIONS %s", hidden)).isEqualTo("[d_month=2026-01]");
  }

  @Test
  void notNullAndDefaultsAreApplied() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (a INT NOT NULL, b STRING DEFAULT upper('x'), c DATE DEFAULT current_date())",
        table);
    sql("INSERT INTO %s (a) VALUES (1)", table);
    assertThatThrownBy(() -> sql("INSERT INTO %s (a) VALUES (NULL)", table))
        .hasMessageContaining("NULL");
    assertThat(rows("SELECT a, b, c IS NULL FROM %s", table)).isEqualTo("[1,X,false]");
  }

  @Test
  void otherSqlAndItsParametersPassThrough() {
    assertThat(Tables.text(spark().sql("SELECT :a", Map.of("a", 3)).collectAsList()))
        .isEqualTo("[3]");
    assertThatThrownBy(() -> sql("CREATE TABLE winnow.db.broken (a INT"))
        .isInstanceOf(ParseException.class);
    assertThatThrownBy(() -> sql("CREATE TABLE p (a INT, INDEX i a TYPE set) USING parquet"))
        .isInstanceOf(ParseException.class);

    String table = freshTable();
    spark()
        .sql(
            "CREATE TABLE IDENTIFIER(:t) USING winnow PARTITIONED BY (bucket(2, a)) AS SELECT :a AS a",
            Map.of("t", table, "a", 5));
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[5]");
    assertThat(show(table)).contains("bucket(2, a)");
  }
}
