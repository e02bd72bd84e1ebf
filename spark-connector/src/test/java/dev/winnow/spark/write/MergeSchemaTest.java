package dev.winnow.spark.write;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeSchemaTest {
  private static final String MERGE = " WITH (mergeSchema = 'true') ";

  private final String table = freshTable();

  private String types(String source) {
    return spark().sql("SELECT * FROM " + source).schema().simpleString();
  }

  @Test
  void aTableWithCharColumnsMergesAndStillPadsThem() {
    sql("CREATE TABLE %s (c CHAR(2)) USING winnow", table);
    sql("INSERT INTO %s SELECT 'a' c", table + MERGE);
    sql("INSERT INTO %s SELECT 'a' c, 1 n", table + MERGE);

    assertThatThrownBy(() -> sql("INSERT INTO %s (c) SELECT 'abc'", table + MERGE))
        .hasMessageContaining("EXCEED_LIMIT_LENGTH");
    assertThat(rows("SELECT * FROM %s WHERE c = 'a'", table)).isEqualTo("[a ,1] [a ,null]");
  }

  @Test
  void typesThatIcebergLacksWidenWithTheRowsAndKeepTheirPast() {
    sql("CREATE TABLE %s (a TINYINT, b SMALLINT, v VARCHAR(2)) USING winnow", table);
    sql("INSERT INTO %s VALUES (1, 1, 'a')", table);
    sql("INSERT INTO %s BY NAME SELECT 1000 a", table + MERGE);
    sql("INSERT INTO %s BY NAME SELECT 5000000000 a, 10000000000 b", table + MERGE);
    sql("ALTER TABLE %s ALTER COLUMN v TYPE STRING", table);

    assertThat(rows("SELECT a, b FROM %s", table))
        .isEqualTo("[1,1] [1000,null] [5000000000,10000000000]");
    List<String> past =
        sql("SELECT snapshot_id FROM %s.snapshots ORDER BY committed_at", table).stream()
            .map(snapshot -> table + " VERSION AS OF " + snapshot.getLong(0))
            .toList();
    assertThat(past)
        .map(this::types)
        .containsExactly(
            "struct<a:tinyint,b:smallint,v:string>",
            "struct<a:int,b:smallint,v:string>",
            "struct<a:bigint,b:bigint,v:string>");
    assertThat(rows("SELECT a FROM %s WHERE a < 2", past.get(0))).isEqualTo("[1]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO %s (n, P, a) VALUES ('x', 2, 1)",
        "WITH s AS (SELECT 1 a, 2 p, 'x' n) INSERT INTO %s SELECT * FROM s",
        "INSERT INTO %s BY NAME WITH s AS (SELECT 'x' n, 1 a, 2 p) SELECT * FROM s",
        "WITH s AS (SELECT 1, 'x') INSERT OVERWRITE %s PARTITION (p = 2) (a, n) SELECT * FROM s",
        "INSERT INTO %s PARTITION (P = 2) SELECT 1, 'x' n"
      })
  void everyFormOfInsertAddsTheColumn(String insert) {
    sql("CREATE TABLE %s (a INT, p INT) USING winnow PARTITIONED BY (p)", table);
    sql(insert, table + MERGE);

    assertThat(types(table)).isEqualTo("struct<a:int,p:int,n:string>");
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1,2,x]");
  }

  @Test
  void nestedFieldsThatTheRowsLackAreNull() {
    sql(
        "CREATE TABLE %s (s STRUCT<x: INT, c: CHAR(2)>, l ARRAY<STRUCT<x: INT>>) USING winnow",
        table);
    sql("INSERT INTO %s BY NAME SELECT named_struct('y', 1) s", table + MERGE);
    spark()
        .sql("SELECT named_struct('X', 2) s, array(named_struct('y', 3)) l")
        .write()
        .format("winnow")
        .mode("append")
        .option("mergeSchema", true)
        .save(location(table).toString());

    assertThat(rows("SELECT s.x, s.y, l[0].x, l[0].y FROM %s", table))
        .isEqualTo("[2,null,null,3] [null,1,null,null]");
  }
}
