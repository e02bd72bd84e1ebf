package dev.winnow.spark.ddl;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutPropertiesTest {
  private static final String COLUMNS =
      "(Id BIGINT, price DOUBLE, name STRING, ci STRING COLLATE UTF8_LCASE, d DATE NOT NULL, ts TIMESTAMP NOT NULL,"
          + " s STRUCT<x INT, `y z` STRING>, tags ARRAY<STRING>, `a.b, c` INT, `order desc` INT)";

  private static Map<String, String> create(String clauses) {
    String table = freshTable();
    sql("CREATE TABLE %s %s USING winnow %s", table, COLUMNS, clauses);
    return Tables.load(table).properties();
  }

  @Test
  void defaultsAreFilledIn() {
    assertThat(create(""))
        .containsEntry("distribution_key", "")
        .containsEntry("clustering_key", "")
        .containsEntry("segment_key", "ts")
        .containsEntry("index_granularity", "1024")
        .containsEntry("bitmap_columns", "name:auto,ci:auto,s.`y z`:auto")
        .containsEntry("compression", "zstd")
        .doesNotContainKey("bucket_count");
    assertThat(create("TBLPROPERTIES (distribution_key = 'id', team = 'x')"))
        .containsEntry("bucket_count", "16")
        .containsEntry("team", "x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      TBLPROPERTIES (distribution_key = ' NAME , id,')                  | distribution_key  | Id,name
      TBLPROPERTIES ('Clustering_Key' = 'id : DESC, `name` asc, S.X')   | clustering_key    | Id:desc,name,s.x
      TBLPROPERTIES (clustering_key = '`a.b, c`:desc, s.`y z`')         | clustering_key    | `a.b, c`:desc,s.`y z`
      TBLPROPERTIES (clustering_key = 'order desc, price desc, ci')     | clustering_key    | `order desc`,price:desc,ci
      TBLPROPERTIES (event_time_column = 'd')                           | segment_key       | d
      TBLPROPERTIES (event_time_column = 'd', segment_key = ' D')       | segment_key       | d
      TBLPROPERTIES (segment_key = '')                                  | segment_key       | ""
      TBLPROPERTIES (bitmap_columns = 'name:off, id, d:AUTO')           | bitmap_columns    | Id,name:off,d:auto
      TBLPROPERTIES (bitmap_columns = '')                               | bitmap_columns    | ""
      TBLPROPERTIES (target_file_size = '64 MB')                        | target_file_size  | 67108864
      OPTIONS (compression 'Snappy')                                    | compression       | snappy
      CLUSTERED BY (name, id) SORTED BY (ts) INTO 8 BUCKETS             | distribution_key  | Id,name
      CLUSTERED BY (id) SORTED BY (ts, d) INTO 8 BUCKETS                | clustering_key    | ts,d
      CLUSTERED BY (id) INTO 8 BUCKETS TBLPROPERTIES (bucket_count = 8) | bucket_count      | 8
      CLUSTER BY (s.x, id)                                              | clustering_key    | s.x,Id
      CLUSTER BY (id) PARTITIONED BY (d)                                | clustering_key    | Id
      CLUSTERED BY (id) INTO 2 BUCKETS CLUSTER BY (name)                | clustering_key    | name
      PARTITIONED BY (bucket(4, id))                                    | distribution_key  | ""
      """)
  void everySpellingMeansTheSame(String clauses, String property, String value) {
    assertThat(create(clauses)).containsEntry(property, value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      TBLPROPERTIES (clustring_key = 'id')                    | did you mean 'clustering_key'?
      TBLPROPERTIES (bucketCount = '4')                       | did you mean 'bucket_count'?
      TBLPROPERTIES (winnow.clustering_key = 'id')            | did you mean 'clustering_key'?
      TBLPROPERTIES (clustering_key = 'nme')                  | clustering_key: the table has no column "nme"; did you mean "name"?
      TBLPROPERTIES (clustering_key = 'id:down')              | end one only with :asc or :desc
      TBLPROPERTIES (segment_key = 'id name')                 | separate columns with commas
      TBLPROPERTIES (clustering_key = 'id, ID')               | listed twice
      TBLPROPERTIES (clustering_key = '`id')                  | never closed
      TBLPROPERTIES (clustering_key = 'tags')                 | column "tags" is ARRAY<STRING>
      TBLPROPERTIES (bitmap_columns = 'tags.element')         | inside an array or map
      TBLPROPERTIES (distribution_key = 'price')              | distribution_key: column "price" is DOUBLE; use an integer
      TBLPROPERTIES (distribution_key = 'ci')                 | UTF8_BINARY
      TBLPROPERTIES (bucket_count = '4')                      | no distribution_key
      TBLPROPERTIES (distribution_key = 'id', bucket_count=0) | from 1 to 65536
      TBLPROPERTIES (index_granularity = 'many')              | index_granularity: 'many' is not a whole number
      TBLPROPERTIES (target_file_size = 'big')                | such as 64m
      TBLPROPERTIES (compression = 'zip')                     | zstd
      TBLPROPERTIES (on_conflict = 'update')                  | no primary key
      TBLPROPERTIES (orientation = 'row')                     | needs a primary key
      TBLPROPERTIES ('winnow.layouts' = '[]')                 | Winnow's own
      TBLPROPERTIES ('write.data.path' = '/elsewhere')        | Winnow's own
      TBLPROPERTIES ('commit.retry.num-retries' = 'x')        | commit.retry.num-retries
      CLUSTER BY (id) TBLPROPERTIES (clustering_key = 'name') | given twice
      PARTITIONED BY (hours(name))                            | PARTITIONED BY hours(name)
      PARTITIONED BY (weeks(ts))                              | the transforms are
      PARTITIONED BY (tags)                                   | tags
      """)
  void aMistakeIsNamedAndCreatesNothing(String clauses, String message) {
    String table = freshTable();
    assertThatThrownBy(() -> sql("CREATE TABLE %s %s USING winnow %s", table, COLUMNS, clauses))
        .hasMessageContaining(message);
    assertThat(location(table)).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      (a VOID)                                    | cannot store
      (a STRUCT<>)                                | cannot store
      (`a.b` INT, a STRUCT<b INT>)                | same path
      (a INT) USING csv                           | only Winnow tables
      """)
  void whatATableCannotHaveIsRefused(String definition, String message) {
    assertThatThrownBy(() -> sql("CREATE TABLE %s %s", freshTable(), definition))
        .hasMessageContaining(message);
  }

  @Test
  void settingsChange() {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT, b STRING) TBLPROPERTIES (clustering_key = 'a')", table);
    sql(
        "ALTER TABLE %s SET TBLPROPERTIES (bitmap_columns = 'a', clustering_key = 'A', note = 'n')",
        table);
    sql("INSERT INTO %s SELECT id %% 3, 'x' FROM range(5000)", table);
    assertThat(SharedSpark.explain("SELECT b FROM %s WHERE a = 1", table))
        .contains("Bitmap Filter");

    sql("ALTER TABLE %s UNSET TBLPROPERTIES (bitmap_columns, note)", table);
    assertThat(rows("SHOW TBLPROPERTIES %s", table))
        .contains("[bitmap_columns,b:auto]")
        .doesNotContain("note", "winnow.");
  }
}
