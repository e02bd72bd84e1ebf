package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.explain;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.counts;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.change.Changes.table;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.writer.key.DuplicateKeyException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MergeTest {
  private static final String UPSERT =
      "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  private static String five(String clauses) {
    return table("id BIGINT, v STRING", clauses, "SELECT id, 'old' FROM range(1, 6)");
  }

  private static void merge(String table, String values, String clauses) {
    sql("MERGE INTO %s t USING (VALUES %s v(id, v)) s ON t.id = s.id %s", table, values, clauses);
  }

  @Test
  void eachRowTakesTheFirstClauseThatHolds() {
    String t = five("");
    merge(
        t,
        "(1, 'drop'), (2, 'set'), (3, NULL), (7, 'x'), (8, 'y'), (9, NULL)",
        """
        WHEN MATCHED AND s.v = 'drop' THEN DELETE
        WHEN MATCHED AND s.v <> '' THEN UPDATE SET v = t.v || s.v
        WHEN NOT MATCHED AND s.v = 'x' THEN INSERT *
        WHEN NOT MATCHED BY TARGET AND s.v > '' THEN INSERT (id) VALUES (-s.id)
        WHEN NOT MATCHED BY SOURCE AND t.id = 4 THEN UPDATE SET v = 'alone'
        WHEN NOT MATCHED BY SOURCE THEN DELETE""");
    assertThat(rows("SELECT * FROM %s", t))
        .isEqualTo("[-8,null] [2,oldset] [3,old] [4,alone] [7,x]");
    assertThat(counts(t)).isEqualTo("[2,2,2]");
  }

  @Test
  void aTestOfOneSideInTheConditionOnlyDecidesWhatMatches() {
    String t = five("");
    sql(
        "MERGE INTO %s t USING (VALUES '1', '4', 'x' v(id)) s ON s.id <> 'x' AND t.id = try_cast(s.id AS INT) AND t.id < 3 WHEN MATCHED THEN UPDATE SET v = 'hit' WHEN NOT MATCHED THEN INSERT (v) VALUES (s.id) WHEN NOT MATCHED BY SOURCE AND t.id > 3 THEN DELETE",
        t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,hit] [2,old] [3,old] [null,4] [null,x]");
    sql(
        "MERGE INTO %s t USING (VALUES '2', 'x' v(id)) s ON s.id <> 'x' AND t.id = int(s.id) WHEN MATCHED THEN DELETE",
        t);
    assertThat(counts(t)).isEqualTo("[0,0,1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      INT                        | NULL         | NULL              | t.k = s.k             | 0
      INT                        | NULL         | NULL              | t.k <=> s.k           | 1
      INT                        | 1            | 1.0               | s.k = t.k             | 1
      INT                        | 1            | '01'              | t.k = s.k             | 1
      INT                        | 1            | 4294967297        | t.k = s.k             | 0
      INT                        | 1            | 2                 | t.k < s.k             | 1
      INT                        | 1            | 2                 | t.k = s.k OR s.k = 2  | 1
      DOUBLE                     | -0.0D        | 0.0D              | t.k = s.k             | 1
      DOUBLE                     | double('NaN')| double('NaN')     | t.k = s.k             | 1
      DECIMAL(30, 2)             | 1.5          | 1.500             | t.k = s.k             | 1
      BINARY                     | X'FF'        | X'FF'             | t.k = s.k             | 1
      STRING COLLATE UTF8_LCASE  | 'a'          | 'A' COLLATE UTF8_LCASE | t.k = s.k        | 1
      STRING                     | 'A'          | 'a'               | lower(t.k) = s.k      | 1
      STRUCT<a: INT>             | struct(1)    | 1                 | t.k.a = s.k           | 1
      ARRAY<INT>                 | array(1)     | array(1)          | t.k = s.k             | 1
      """)
  void keysMatchAsInAJoin(String type, String stored, String given, String on, long matches) {
    String t = table("k " + type, "", "SELECT " + stored);
    sql("MERGE INTO %s t USING (SELECT %s k) s ON %s WHEN MATCHED THEN DELETE", t, given, on);
    assertThat(scalar("SELECT count(*) FROM %s", t)).isEqualTo(1 - matches);
  }

  @Test
  void twoSourceRowsForOneRowAreAnErrorUnlessBothDeleteIt() {
    String t = five("");
    Set<String> files = Changes.dataFiles(t);
    for (String clauses : List.of(UPSERT, "WHEN MATCHED AND s.v = 'a' THEN DELETE")) {
      assertThatThrownBy(() -> merge(t, "(1, 'a'), (9, 'c'), (1, 'b')", clauses))
          .hasMessageContaining("MERGE_CARDINALITY_VIOLATION");
    }
    assertThatThrownBy(
            () ->
                sql(
                    "MERGE INTO %s t USING (SELECT 1 id, 'x' v FROM range(0, 2, 1, 2)) s ON t.id = s.id %s",
                    t, UPSERT))
        .hasMessageContaining("MERGE_CARDINALITY_VIOLATION");
    assertThat(Changes.dataFiles(t)).isEqualTo(files);
    merge(t, "(1, 'a'), (1, 'b')", "WHEN MATCHED THEN DELETE");
    merge(t, "(2, 'a'), (2, 'b'), (6, 'c'), (6, 'c')", "WHEN NOT MATCHED THEN INSERT *");
    assertThat(rows("SELECT id FROM %s", t)).isEqualTo("[2] [3] [4] [5] [6] [6]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"error", "update", "ignore"})
  void aCollisionOrNullKeyCommitsNothingWhateverOnConflictSays(String onConflict) {
    String t =
        five(
            "TBLPROPERTIES (primary_key = 'id', bucket_count = 2, on_conflict = '"
                + onConflict
                + "')");
    Set<String> files = Changes.dataFiles(t);
    assertThatThrownBy(() -> sql("UPDATE %s SET id = 2 WHERE id = 1", t))
        .isInstanceOf(DuplicateKeyException.class);
    assertThatThrownBy(() -> sql("UPDATE %s SET id = 9", t))
        .isInstanceOf(DuplicateKeyException.class);
    assertThatThrownBy(() -> sql("UPDATE %s SET id = NULL WHERE id = 1", t))
        .hasMessageContaining("id")
        .hasMessageContaining("NULL");
    assertThatThrownBy(() -> merge(t, "(7, 'a'), (7, 'b')", "WHEN NOT MATCHED THEN INSERT *"))
        .isInstanceOf(DuplicateKeyException.class);
    assertThatThrownBy(() -> merge(t, "(7, 'a')", "WHEN NOT MATCHED THEN INSERT (id) VALUES (1)"))
        .isInstanceOf(DuplicateKeyException.class);
    assertThat(Changes.dataFiles(t)).isEqualTo(files);
    sql("UPDATE %s SET id = id + 1", t);
    merge(t, "(1, 'new'), (2, 'new')", "WHEN NOT MATCHED THEN INSERT *");
    assertThat(rows("SELECT * FROM %s WHERE id < 4", t)).isEqualTo("[1,new] [2,old] [3,old]");
    assertThat(counts(t)).isEqualTo("[1,0,0]");
  }

  @Test
  void aSequenceColumnNeitherSettlesACollisionNorStopsAnUpdate() {
    String t =
        table(
            "id BIGINT, v INT",
            "TBLPROPERTIES (primary_key = 'id', sequence_column = 'v', bucket_count = 1)",
            "VALUES (1, 5), (2, 9)");
    assertThatThrownBy(() -> sql("UPDATE %s SET id = 1 WHERE id = 2", t))
        .isInstanceOf(DuplicateKeyException.class);
    assertThatThrownBy(() -> merge(t, "(7, 1), (7, 2)", UPSERT))
        .isInstanceOf(DuplicateKeyException.class);
    merge(t, "(1, 3)", UPSERT);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,3] [2,9]");
  }

  @Test
  void theSourceIsComputedOnceAndThenFreed() {
    String t = table("id BIGINT, v STRING", "", "SELECT id, 'old' FROM range(2000)");
    int kept = spark().sparkContext().getPersistentRDDs().size();
    sql(
        "MERGE INTO %s t USING (SELECT id * 10 + int(reflect('java.lang.Math', 'random') * 10D) id, 'new' v FROM range(200)) s ON t.id = s.id %s",
        t, UPSERT);
    assertThat(counts(t)).isEqualTo("[0,200,0]");
    assertThat(spark().sparkContext().getPersistentRDDs().size()).isLessThanOrEqualTo(kept);
  }

  @Test
  void manyKeysNarrowTheScanByTheirRange() {
    String t =
        table(
            "id BIGINT, v STRING",
            "TBLPROPERTIES (clustering_key = 'id')",
            "SELECT id, 'old' FROM range(300000)");
    long read =
        Changes.rowsRead(
            () ->
                sql(
                    "MERGE INTO %s t USING (SELECT id, 'new' v FROM range(190000, 310000)) s ON t.id = s.id %s",
                    t, UPSERT));
    assertThat(read).isBetween(110_000L, 113_000L);
    assertThat(counts(t)).isEqualTo("[10000,110000,0]");
  }

  @Test
  void aTableIsRestoredFromItsOwnPast() {
    String t = five("");
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", t);
    sql(
        "MERGE INTO %1$s t USING %1$s s ON t.id = s.id + 2 WHEN MATCHED THEN UPDATE SET id = t.id * 10, v = s.id",
        t);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,old] [2,old] [30,1] [40,2] [50,3]");
    String restore =
        "MERGE INTO %1$s t USING (FROM %1$s VERSION AS OF %2$s) s ON t.id = s.id %3$s WHEN NOT MATCHED BY SOURCE THEN DELETE"
            .formatted(t, first, UPSERT);
    assertThat(explain(restore)).contains("WinnowMerge", "FullOuter");
    sql(restore);
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,old] [2,old] [3,old] [4,old] [5,old]");
  }

  @Test
  void clausesMayHoldSubqueries() {
    String t = five("");
    merge(
        t,
        "(1, 'a'), (2, 'b')",
        "WHEN MATCHED AND t.id IN (SELECT id FROM range(2)) THEN UPDATE SET v = (SELECT count(*) FROM range(9) r WHERE r.id > s.id) WHEN NOT MATCHED BY SOURCE AND EXISTS (SELECT 1 FROM range(5) r WHERE r.id = t.id) THEN DELETE");
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,7] [2,old] [5,old]");
  }

  @Test
  void aDataFrameMergesIntoAnEmptyTable() {
    String t = freshTable();
    sql("CREATE TABLE %s (id BIGINT, v STRING) USING winnow", t);
    for (int end : new int[] {2, 3}) {
      spark()
          .range(end - 2, end)
          .selectExpr("id", "'" + end + "' v")
          .as("s")
          .mergeInto(t, expr(t + ".id = s.id"))
          .whenMatched()
          .updateAll()
          .whenNotMatched()
          .insertAll()
          .merge();
    }
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[0,2] [1,3] [2,3]");
  }

  @Test
  void schemaEvolutionAddsAndWidensColumnsInTheCommitOfTheRows() {
    String t =
        table(
            "id BIGINT, n INT, s STRUCT<a: INT>, v STRING",
            "",
            "VALUES (1, 1, struct(1), 'x'), (2, 2, struct(2), 'y')");
    String merge =
        "MERGE WITH SCHEMA EVOLUTION INTO %s t USING (SELECT int(id) id, 5000000000 n, named_struct('a', 7, 'b', 'z') s, %s score FROM range(2, 4)) s ON t.id = s.id AND t.n > 0 %s";
    explain(merge, t, "1.5D", UPSERT);
    assertThatThrownBy(() -> sql(merge, t, "1D / (id - 3)", UPSERT))
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(rows("SELECT * FROM %s", t)).isEqualTo("[1,1,[1],x] [2,2,[2],y]");
    sql(merge, t, "1.5D", UPSERT);
    assertThat(rows("SELECT * FROM %s", t))
        .isEqualTo(
            "[1,1,[1,null],x,null] [2,5000000000,[7,z],y,1.5] [3,5000000000,[7,z],null,1.5]");
    sql(
        "MERGE WITH SCHEMA EVOLUTION INTO %s t USING (SELECT 1 id, 'new' note, 0 unused) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET note = s.note",
        t);
    assertThat(spark().table(t).columns()).containsExactly("id", "n", "s", "v", "score", "note");
    assertThat(rows("SELECT typeof(id), note FROM %s WHERE id = 1", t)).isEqualTo("[bigint,new]");
  }
}
