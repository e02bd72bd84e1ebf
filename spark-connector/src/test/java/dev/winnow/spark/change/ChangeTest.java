package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.counts;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.change.Changes.table;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChangeTest {
  private static String three() {
    return table("id BIGINT, v STRING", "", "VALUES (1, 'a'), (2, 'b'), (3, NULL)");
  }

  @Test
  void onlyRowsWhoseConditionIsTrueChange() {
    String t = three();
    sql("UPDATE %s x SET x.v = concat(v, '!'), ID = id * 10 WHERE v <> 'a'", t);
    assertThat(counts(t)).isEqualTo("[0,1,0]");
    sql("DELETE FROM %s WHERE NOT (v LIKE 'b%%')", t);
    assertThat(counts(t)).isEqualTo("[0,0,1]");
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[20,b!] [3,null]");
    sql("UPDATE %s SET v = id, id = length(v)", t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[2,20] [null,3]");
    sql("DELETE FROM %s", t);
    assertThat(sql("SELECT * FROM %s.files", t)).isEmpty();
  }

  @Test
  void aStatementThatMatchesNothingCommitsNothing() {
    String t = three();
    sql("UPDATE %s SET v = 'x' WHERE id = 9", t);
    sql("UPDATE %s SET v = 'x' WHERE false", t);
    sql("DELETE FROM %s WHERE id = 9", t);
    sql("DELETE FROM %s WHERE id = NULL", t);
    sql(
        "MERGE INTO %s t USING (SELECT 1 id WHERE false) s ON t.id = s.id WHEN MATCHED THEN DELETE",
        t);
    assertThat(sql("SELECT * FROM %s.snapshots", t)).hasSize(1);
  }

  @Test
  void subqueriesSeeTheTableAsItWasBefore() {
    String t = three();
    sql(
        "UPDATE %1$s a SET id = id + (SELECT max(id) FROM %1$s), v = (SELECT max(v) FROM %1$s b WHERE b.id = a.id - 1)",
        t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[4,null] [5,a] [6,b]");
    sql("DELETE FROM %1$s WHERE v NOT IN (SELECT v FROM %1$s WHERE id < 6)", t);
    sql(
        "DELETE FROM %1$s a WHERE EXISTS (SELECT 1 FROM %1$s b WHERE b.id = a.id - 2) OR id = 0",
        t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[4,null] [5,a]");
    sql("WITH gone AS (SELECT 4 id) DELETE FROM %s WHERE id IN (SELECT id FROM gone)", t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[5,a]");
  }

  @Test
  void parametersAndFunctionsOfUsersWork() {
    String t = three();
    spark()
        .udf()
        .register(
            "is_even",
            (org.apache.spark.sql.api.java.UDF1<Long, Boolean>) id -> id % 2 == 0,
            DataTypes.BooleanType);
    spark()
        .sql(
            "UPDATE " + t + " SET v = :text WHERE id = :id",
            Map.<String, Object>of("text", "it's", "id", 3));
    sql("DELETE FROM %s WHERE is_even(id)", t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,a] [3,it's]");
    sql("UPDATE %s SET v = uuid()", t);
    assertThat(scalar("SELECT count(DISTINCT v) FROM %s WHERE length(v) = 36", t)).isEqualTo(2L);
  }

  @Test
  void nestedFieldsAreAssignedByName() {
    String t =
        table(
            "id INT, s STRUCT<a: INT, b: STRUCT<c: STRING, d: ARRAY<INT>>>",
            "",
            "VALUES (1, (1, ('x', array(1)))), (2, (2, ('y', array(2))))");
    sql("UPDATE %s SET s.b.c = 'z', s.a = s.a + 10 WHERE id = 1", t);
    sql("UPDATE %s SET s.b = named_struct('d', array(7), 'c', 'w') WHERE s.a = 2", t);
    assertThat(rows("SELECT id, s.a, s.b.c, s.b.d[0] FROM %s", t))
        .isEqualTo("[1,11,z,1] [2,2,w,7]");
    assertThatThrownBy(() -> sql("UPDATE %s SET s.a = 1, s = NULL", t))
        .hasMessageContaining("Conflicting assignments");
  }

  @Test
  void defaultsFillWhatIsLeftOut() {
    String t = table("id INT, v STRING DEFAULT 'none', n INT", "", "VALUES (1, 'a', 1)");
    sql("UPDATE %s SET v = DEFAULT, n = DEFAULT", t);
    sql(
        "MERGE INTO %s t USING (FROM range(1, 4)) s ON t.id = s.id WHEN NOT MATCHED AND s.id = 2 THEN INSERT (id) VALUES (s.id) WHEN NOT MATCHED THEN INSERT (id, v, n) VALUES (s.id, DEFAULT, 3)",
        t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,none,null] [2,none,null] [3,none,3]");
  }

  @Test
  void charColumnsArePaddedAndLengthsChecked() {
    String t = table("c CHAR(4), v VARCHAR(3)", "", "VALUES ('a', 'x'), ('b', 'y'), ('c', 'z')");
    String source = table("c CHAR(6)", "", "VALUES ('c'), ('d')");
    sql("DELETE FROM %s WHERE c = 'a'", t);
    sql("UPDATE %s SET c = 'bb' WHERE c = 'b'", t);
    sql(
        "MERGE INTO %s t USING %s s ON t.c = s.c WHEN MATCHED THEN UPDATE SET v = 'new' WHEN NOT MATCHED THEN INSERT (c) VALUES (s.c)",
        t, source);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[bb  ,y] [c   ,new] [d   ,null]");
    assertThatThrownBy(() -> sql("UPDATE %s SET v = 'long'", t))
        .hasMessageContaining("EXCEED_LIMIT_LENGTH");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SET n = NULL                      | NOT_NULL_ASSERT_VIOLATION
      SET n = 100 * n                   | CAST_OVERFLOW_IN_TABLE_INSERT
      SET n = 'many'                    | CAST_INVALID_INPUT
      SET n = day                       | CANNOT_SAFELY_CAST
      SET nope = 1                      | UNRESOLVED_COLUMN
      SET n = 1, n = 2                  | Multiple assignments
      SET _row_id = 1                   | Cannot assign to _row_id
      SET n = max(n)                    | UNSUPPORTED_EXPR_FOR_OPERATOR
      SET n = 1 WHERE rand() < 0.5      | is not deterministic
      """)
  void aBadUpdateSaysWhyAndLeavesNothingBehind(String rest, String message) {
    String t = table("n TINYINT NOT NULL, day DATE", "", "VALUES (1, NULL), (2, NULL)");
    Set<String> files = Changes.dataFiles(t);
    assertThatThrownBy(() -> sql("UPDATE " + t + " " + rest)).hasMessageContaining(message);
    assertThat(rows("SELECT n FROM %s", t)).isEqualTo("[1] [2]");
    assertThat(Changes.dataFiles(t)).isEqualTo(files);
  }

  @Test
  void updatedRowsMoveToTheirPartitionAndBucketInOrder() {
    String t =
        table(
            "id BIGINT, k INT, day DATE",
            "PARTITIONED BY (day) TBLPROPERTIES (distribution_key = 'id', bucket_count = 4, clustering_key = 'k:desc')",
            "SELECT id, id, DATE '2026-01-01' FROM range(3000)");
    sql("UPDATE %s SET id = id + 7000, k = hash(id), day = '2026-01-02' WHERE id %% 3 = 0", t);
    assertThat(rows("SELECT day, count(*), count(DISTINCT _file) FROM %s GROUP BY day", t))
        .isEqualTo("[2026-01-01,2000,4] [2026-01-02,1000,4]");
    assertThat(
            scalar(
                """
        SELECT count(*) FROM (SELECT id, k, _file, lag(k) OVER (PARTITION BY _file ORDER BY _pos) before FROM %1$s)
        JOIN %1$s.files ON _file = file_path WHERE bucket = pmod(hash(id), 4) AND coalesce(before >= k, true)""",
                t))
        .isEqualTo(3000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"column", "row", "row,column"})
  void anUpdatedRowKeepsItsIdAndGetsANewSequenceNumber(String orientation) {
    String t =
        table(
            "id BIGINT, v STRING",
            "TBLPROPERTIES (primary_key = 'id', bucket_count = 1, orientation = '"
                + orientation
                + "')",
            "VALUES (1, 'a'), (2, 'b'), (3, NULL)");
    String lineage = "SELECT id, _row_id, _last_updated_sequence_number FROM %s";
    Object second = scalar("SELECT _row_id FROM %s WHERE id = 2", t);
    sql("UPDATE %s SET id = 20 WHERE _row_id = %s", t, second);
    sql(
        "MERGE INTO %s t USING (VALUES 20, 30 v(id)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = 21 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)",
        t);
    assertThat(rows(lineage + " WHERE id = 21", t)).isEqualTo("[21,%s,3]", second);
    assertThat(
            rows("SELECT count(DISTINCT _row_id), sum(_last_updated_sequence_number) FROM %s", t))
        .isEqualTo("[4,8]");
    assertThat(rows("SELECT id FROM %s ORDER BY _row_id DESC LIMIT 1", t)).isEqualTo("[30]");
  }

  @Test
  void columnsMayHaveTheNamesOfMetadataColumns() {
    String t =
        table("_row_id STRING, _ADDRESS INT, _pos INT, action INT", "", "VALUES ('a', 7, 8, 9)");
    sql("UPDATE %s SET _row_id = 'b', _pos = _address WHERE __pos = 0", t);
    assertThat(rows("SELECT *, __row_id FROM %s", t)).isEqualTo("[b,7,7,9,0]");
  }

  @Test
  void wholeFilesGoByMetadataAlone() throws IOException {
    String t =
        table("id BIGINT, p INT", "PARTITIONED BY (p)", "SELECT id, id % 2 FROM range(5000)");
    Set<String> files = Changes.dataFiles(t);
    // Without their contents the files can only be dropped unread.
    for (String name : files) {
      Files.write(SharedSpark.location(t).resolve("data").resolve(name), new byte[0]);
    }
    sql("DELETE FROM %s WHERE p = 0", t);
    assertThat(Changes.dataFiles(t)).isEqualTo(files);
    assertThat(rows("SELECT sum(record_count) FROM %s.files", t)).isEqualTo("[2500]");
  }

  @Test
  void indexesFindTheRowsAndCoverTheNewOnes() {
    String t =
        table(
            "id BIGINT, code STRING, INDEX by_code code TYPE bloom_filter(0.001)",
            "",
            "SELECT id, md5(string(id)) FROM range(60000)");
    assertThat(explain("UPDATE %s SET id = 0 WHERE code = md5('7')", t))
        .contains("WinnowUpdate", "Index Filter: by_code");
    assertThat(explain("FORMATTED DELETE FROM %s WHERE code = md5('7')", t))
        .contains("WinnowDelete", "Index Filter: by_code");
    assertThat(Changes.rowsRead(() -> sql("UPDATE %s SET id = -1 WHERE code = md5('7')", t)))
        .isBetween(1L, 3000L);
    assertThat(
            Changes.rowsRead(
                () ->
                    sql(
                        "MERGE INTO %s t USING (SELECT id, md5(string(id * 30000)) code FROM range(3)) s ON t.code = s.code WHEN MATCHED THEN UPDATE SET id = -2 WHEN NOT MATCHED THEN INSERT *",
                        t)))
        .isBetween(1L, 5000L);
    assertThat(rows("SELECT count(*), count_if(id = -1), count_if(id = -2) FROM %s", t))
        .isEqualTo("[60001,1,2]");
    assertThat(Changes.rowsRead(() -> sql("SELECT * FROM %s WHERE code = md5('none')", t)))
        .isZero();
  }

  @Test
  void tablesAreChangedByPathAndInSparksCatalogAndCachesFollow() {
    String path = freshPath().toString();
    spark().range(3).write().format("winnow").save(path);
    String session = freshSessionTable();
    sql("CREATE TABLE %s USING winnow AS SELECT * FROM range(3)", session);
    sql("CACHE TABLE %s", session);
    spark().read().format("winnow").load(path).createOrReplaceTempView("by_path");
    for (String t : List.of("winnow.`" + path + "`", session)) {
      sql("UPDATE %s SET id = 7 WHERE id = 0", t);
      sql("DELETE FROM %s WHERE id = 1", t);
      assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[2] [7]");
    }
    sql("UPDATE by_path SET id = id + 1");
    assertThat(rows("SELECT * FROM by_path")).isEqualTo("[3] [8]");
    sql("DROP TABLE %s", session);
  }

  @Test
  void anEarlierSnapshotCannotBeChanged() {
    String t = three();
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", t);
    sql("DELETE FROM %s WHERE id = 1", t);
    spark()
        .read()
        .option("versionAsOf", first.toString())
        .table(t)
        .createOrReplaceTempView("earlier");
    assertThatThrownBy(() -> sql("DELETE FROM earlier")).hasMessageContaining("earlier snapshot");
    sql("CREATE OR REPLACE TEMP VIEW earlier AS SELECT * FROM %s VERSION AS OF %s", t, first);
    assertThatThrownBy(() -> sql("DELETE FROM earlier")).hasMessageContaining("earlier snapshot");
    assertThatThrownBy(() -> sql("UPDATE earlier SET v = 'x'"))
        .hasMessageContaining("the Winnow table itself");
    assertThat(rows("SELECT id FROM %s", t)).isEqualTo("[2] [3]");
  }
}
