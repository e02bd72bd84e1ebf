package dev.winnow.spark.key;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.counts;
import static dev.winnow.spark.key.KeyedTables.create;
import static dev.winnow.spark.key.KeyedTables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import dev.winnow.writer.key.DuplicateKeyException;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class UpsertTest {
  private static final String UPDATE = "WITH (on_conflict = 'update')";
  private static final String FEED = "WITH (delete_when = 'v IS NULL')";

  @Test
  void anExistingKeyIsAnErrorThatShowsTheKeyAndTheRemedy() {
    String table = create("id INT, name STRING, v STRING, PRIMARY KEY (id, name)", "");
    sql("INSERT INTO %s VALUES (1, 'x', 'a'), (1, 'y', 'b')", table);
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (2, 'x', 'c'), (1, 'y', 'd')", table))
        .hasMessageContainingAll("(id = 1, name = 'y')", "on_conflict = 'update'");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (3, 'x', 'c'), (3, 'x', 'c')", table))
        .hasMessageContainingAll("(id = 3, name = 'x')", "several of the written rows");
    assertThat(rows(table)).containsExactly("1,x,a", "1,y,b");
  }

  @Test
  void updateReplacesAndIgnoreKeeps() {
    String table = create("id INT PRIMARY KEY, v STRING", "");
    sql("INSERT INTO %s VALUES (1, 'a'), (2, 'b')", table);
    sql("INSERT INTO %s %s VALUES (2, 'c'), (3, 'd'), (3, 'd')", table, UPDATE);
    assertThat(counts(table)).isEqualTo("[1,1,0]");
    sql("INSERT INTO %s WITH (on_conflict = 'IGNORE') VALUES (1, 'e'), (4, 'f')", table);
    assertThat(counts(table)).isEqualTo("[1,0,0]");
    assertThatThrownBy(() -> sql("INSERT INTO %s %s VALUES (5, 'x'), (5, 'y')", table, UPDATE))
        .hasMessageContainingAll("(id = 5)", "differ", "sequence_column");
    assertThat(rows(table)).containsExactly("1,a", "2,c", "3,d", "4,f");
  }

  @Test
  void anUpsertMovesItsRowToAnotherPartitionAndSegment() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (id INT PRIMARY KEY, part INT, day DATE NOT NULL) USING winnow PARTITIONED BY (part) TBLPROPERTIES (on_conflict = 'update')",
        table);
    sql("INSERT INTO %s VALUES (1, 1, DATE '2026-01-01'), (2, 1, DATE '2026-01-01')", table);
    sql("INSERT INTO %s VALUES (1, 2, DATE '2026-05-05')", table);
    assertThat(rows(table)).containsExactly("1,2,2026-05-05", "2,1,2026-01-01");
    assertThat(rows(table + " WHERE part = 1 AND id = 1")).isEmpty();
  }

  @Test
  void theGreatestSequenceWinsAndALateRowRevivesNothing() {
    String table = create("id INT PRIMARY KEY, seq INT, v STRING", "sequence_column = 'seq'");
    sql(
        "INSERT INTO %s VALUES (1, 5, 'a'), (1, 4, 'old'), (1, 4, 'other'), (2, 5, 'b'), (3, 5, 'c')",
        table);
    sql(
        "INSERT INTO %s %s VALUES (1, 5, 'tie'), (2, 6, NULL), (3, 4, NULL), (4, 9, NULL)",
        table, FEED);
    assertThat(counts(table)).isEqualTo("[0,1,1]");
    sql("INSERT INTO %s VALUES (1, 3, 'late'), (2, 5, 'late'), (4, 8, 'late')", table);
    assertThat(rows(table)).containsExactly("1,5,tie", "3,5,c");
    sql("INSERT INTO %s VALUES (2, 7, 'back')", table);
    assertThat(rows(table)).containsExactly("1,5,tie", "2,7,back", "3,5,c");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (9, 1, 'x'), (9, 1, 'y')", table))
        .hasMessageContainingAll("(id = 9)", "tie in the sequence_column \"seq\"");
  }

  @Test
  void tombstonesFollowRollbackAndEndWithTheRowsOrTheRetention() {
    String table = create("id INT PRIMARY KEY, seq INT, v STRING", "sequence_column = 'seq'");
    sql("INSERT INTO %s VALUES (1, 1, 'a')", table);
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    sql("INSERT INTO %s %s VALUES (2, 9, NULL)", table, FEED);
    sql("CALL winnow.system.rollback('%s', %s)", table, first);
    sql("INSERT INTO %s VALUES (2, 1, 'b')", table);
    assertThat(rows(table)).containsExactly("1,1,a", "2,1,b");

    sql("INSERT INTO %s %s VALUES (1, 9, NULL), (2, 9, NULL)", table, FEED);
    sql("TRUNCATE TABLE %s", table);
    sql("INSERT INTO %s %s VALUES (1, 1, 'c'), (3, 9, NULL)", table, FEED);
    sql("INSERT INTO %s VALUES (3, 1, 'late')", table);
    assertThat(rows(table)).containsExactly("1,1,c");
    sql("ALTER TABLE %s SET TBLPROPERTIES (tombstone_retention = '0 seconds')", table);
    sql("INSERT INTO %s VALUES (3, 1, 'late')", table);
    assertThat(rows(table)).containsExactly("1,1,c", "3,1,late");
  }

  @Test
  void deleteWhenNeedsAKeyButNoSequence() {
    String table = create("id INT PRIMARY KEY, v STRING", "on_conflict = 'update'");
    sql("INSERT INTO %s VALUES (1, 'a'), (2, 'b')", table);
    sql("INSERT INTO %s %s VALUES (1, NULL), (1, NULL), (2, 'c'), (7, NULL)", table, FEED);
    assertThat(rows(table)).containsExactly("2,c");
    assertThatThrownBy(() -> sql("INSERT INTO %s %s VALUES (2, NULL), (2, 'd')", table, FEED))
        .hasMessageContaining("differ");
    assertThatThrownBy(
            () -> sql("INSERT INTO %s %s VALUES (2, NULL)", create("id INT, v STRING", ""), FEED))
        .hasMessageContaining("has none");
  }

  @Test
  void aFeedMayBringItsOwnColumnAndDeletesThatHaveOnlyAKey() throws Exception {
    String table =
        create("id INT PRIMARY KEY, seq INT, v STRING NOT NULL", "sequence_column = 'seq'");
    String feed = "VALUES %s AS feed(id, seq, v, Op)";
    String insert = "INSERT INTO %s WITH (delete_when = \"op = 'D'\") %s SELECT * FROM %s";
    sql(insert, table, "", feed.formatted("(1, 1, 'a', 'I'), (2, 1, 'b', NULL), (3, 1, 'c', 'I')"));
    sql(insert, table, "BY NAME", feed.formatted("(1, 2, NULL, 'D')"));
    Dataset<Row> frame =
        spark()
            .sql(
                "SELECT op, v, seq, id FROM "
                    + feed.formatted("(2, 2, NULL, 'D'), (4, 1, 'd', 'I')"));
    frame.writeTo(table).option("delete_when", "op = 'D'").append();
    frame
        .write()
        .format("winnow")
        .mode("append")
        .option("delete_when", "op = 'D' OR id = 4")
        .save(SharedSpark.location(table).toString());
    assertThat(rows(table)).containsExactly("3,1,c");
    assertThatThrownBy(() -> sql(insert, table, "", feed.formatted("(5, 1, NULL, 'I')")))
        .hasMessageContaining("NULL in the NOT NULL column \"v\"");
    assertThatThrownBy(() -> frame.writeTo(table).option("delete_when", "v IS NULL").append())
        .hasMessageContaining("too many data columns");
    Path folder = SharedSpark.location(table);
    sql("DROP TABLE %s", table);
    assertThat(folder).doesNotExist();
  }

  @Test
  void aFeedFindsKeysThatAreNestedOrArePartitionValues() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (part CHAR(3), s STRUCT<id: INT, seq: INT>, v STRING) USING winnow PARTITIONED BY (part) TBLPROPERTIES (primary_key = 'part, s.id', sequence_column = 's.seq')",
        table);
    sql("INSERT INTO %s VALUES ('a', (1, 1), 'x'), ('b', (1, 1), 'y')", table);
    sql("INSERT INTO %s %s VALUES ('a ', (1, 3), NULL), ('b', (1, 2), 'z')", table, FEED);
    sql("INSERT INTO %s VALUES ('a', (1, 2), 'late')", table);
    assertThat(rows(table)).containsExactly("b  ,[1,2],z");
  }

  @Test
  void anOverwriteMeetsTheKeysThatItLeaves() {
    String table = freshTable();
    sql("CREATE TABLE %s (id INT PRIMARY KEY, part INT) USING winnow PARTITIONED BY (part)", table);
    sql("INSERT INTO %s VALUES (1, 1), (2, 1), (3, 2), (4, 2)", table);
    sql("INSERT OVERWRITE %s PARTITION (part = 1) VALUES (2), (5)", table);
    assertThatThrownBy(() -> sql("INSERT OVERWRITE %s PARTITION (part = 1) VALUES (3)", table))
        .hasMessageContaining("(id = 3)");
    sql(
        "INSERT OVERWRITE %s WITH (on_conflict = 'update', partitionOverwriteMode = 'dynamic') VALUES (3, 1)",
        table);
    assertThat(rows(table)).containsExactly("3,1", "4,2");
    assertThatThrownBy(() -> sql("INSERT OVERWRITE %s VALUES (8, 1), (8, 2)", table))
        .hasMessageContaining("(id = 8)");
  }

  @Test
  void createTableAsSelectEnforcesTheKey() {
    String table = freshTable();
    String create =
        "CREATE TABLE %s USING winnow TBLPROPERTIES (primary_key = 'id'%s) AS SELECT * FROM VALUES %s AS t(id, seq)";
    assertThatThrownBy(() -> sql(create, table, "", "(1, 1), (1, 2)"))
        .hasMessageContaining("(id = 1)");
    assertThatThrownBy(() -> sql(create, table, "", "(1, 1), (NULL, 2)"))
        .hasMessageContaining("NULL in column \"id\"");
    assertThat(spark().catalog().tableExists(table)).isFalse();
    sql(create, table, ", sequence_column = 'seq'", "(1, 1), (1, 2)");
    assertThat(rows(table)).containsExactly("1,2");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (NULL, 1)", table))
        .hasMessageContaining("id");
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (2, NULL)", table))
        .hasMessageContaining("seq");
  }

  @Test
  void aSmallWriteLooksKeysUpWithNoJobAndALargeOneInTasks() {
    String table = create("id BIGINT PRIMARY KEY", "bucket_count = 2");
    String plain = create("id BIGINT", "distribution_key = 'id', bucket_count = 2");
    String large = "INSERT INTO %s SELECT * FROM range(1100000)";
    assertThat(jobs(large, table)).isEqualTo(jobs(large, plain) + 1);
    assertThat(jobs("INSERT INTO %s " + UPDATE + " SELECT * FROM range(0, 1100000, 110)", table))
        .isEqualTo(1);
    assertThat(counts(table)).isEqualTo("[0,10000,0]");
    assertThatThrownBy(() -> sql("INSERT INTO %s SELECT * FROM range(1099999, 2200000)", table))
        .isInstanceOf(DuplicateKeyException.class)
        .hasMessageContaining("(id = 1099999)");
  }

  private static int jobs(String statement, String table) {
    return SharedSpark.jobsOf(() -> sql(statement, table));
  }

  @Test
  void aPathTakesTheKeyAndTheRuleAsOptions() {
    String path = freshPath().toString();
    spark()
        .range(10)
        .selectExpr("id", "0 AS v")
        .write()
        .format("winnow")
        .option("primary_key", "id")
        .save(path);
    DataFrameWriter<Row> again =
        spark().range(5, 15).selectExpr("id", "1 AS v").write().format("winnow").mode("append");
    assertThatThrownBy(() -> again.save(path)).hasMessageContaining("Duplicate primary key");
    again.option("primary_key", "ID").option("on_conflict", "update").save(path);
    assertThat(
            spark()
                .read()
                .format("winnow")
                .load(path)
                .selectExpr("count(*)", "sum(v)")
                .first()
                .mkString(","))
        .isEqualTo("15,10");
    assertThatThrownBy(() -> again.option("primary_key", "v").save(path))
        .hasMessageContaining("its primary_key is 'id'");
  }
}
