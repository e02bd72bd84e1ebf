package dev.winnow.spark.catalog;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableFolder;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.ddl.TableDeclaration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private final String table = freshTable();
  private long first;
  private long second;

  @BeforeEach
  void commitTwice() {
    sql(
        "CREATE TABLE %s (a INT, d DATE NOT NULL) TBLPROPERTIES (distribution_key = 'a', bucket_count = 4)",
        table);
    sql("INSERT INTO %s VALUES (1, DATE '2026-01-01'), (1, DATE '2026-01-03')", table);
    first = current();
    sql("ALTER TABLE %s ADD COLUMN b STRING", table);
    sql("INSERT OVERWRITE %s VALUES (2, DATE '2026-02-01', 'x')", table);
    second = current();
  }

  private long current() {
    return (Long) scalar("SELECT snapshot_id FROM %s.snapshots WHERE is_current", table);
  }

  @Test
  void aTableReplacedByAnEmptyOneIsEmptyFromThenOn() {
    String replaced = freshTable();
    sql("CREATE TABLE %s USING winnow AS SELECT 1 a", replaced);
    sql("REPLACE TABLE %s (b STRING) USING winnow", replaced);
    assertThat(sql("SELECT b FROM %s TIMESTAMP AS OF current_timestamp()", replaced)).isEmpty();
  }

  @Test
  void everySpellingOfTimeTravelGivesTheOldRowsAndColumns() {
    String time =
        (String)
            scalar(
                "SELECT string(committed_at) FROM %s.snapshots WHERE snapshot_id = %d",
                table, first);
    String path = location(table).toString();
    assertThat(
            List.of(
                spark().sql("SELECT * FROM %s VERSION AS OF %d".formatted(table, first)),
                spark().sql("SELECT * FROM %s TIMESTAMP AS OF '%s'".formatted(table, time)),
                spark().read().option("versionAsOf", first).table(table),
                spark().read().format("winnow").option("versionAsOf", first).load(path),
                spark().read().format("winnow").option("timestampAsOf", time).load(path)))
        .allSatisfy(
            old ->
                assertThat(Tables.text(old.collectAsList()))
                    .isEqualTo("[1,2026-01-01] [1,2026-01-03]"));
    assertThat(rows("SELECT a FROM %1$s VERSION AS OF %2$d UNION SELECT a FROM %1$s", table, first))
        .isEqualTo("[1] [2]");
  }

  @Test
  void aStateThatTheTableNeverHadIsAnError() {
    assertThatThrownBy(() -> sql("SELECT * FROM %s VERSION AS OF 1", table))
        .hasMessageContaining("has no snapshot 1");
    assertThatThrownBy(() -> sql("SELECT * FROM %s VERSION AS OF 'x'", table))
        .hasMessageContaining("not a snapshot id");
    assertThatThrownBy(() -> sql("SELECT * FROM %s TIMESTAMP AS OF '2001-01-01'", table))
        .hasMessageContaining("its first is from");
    assertThatThrownBy(() -> spark().read().option("versionAsOff", first).table(table).collect())
        .hasMessageContaining("did you mean 'versionAsOf'");
  }

  @Test
  void rollbackGoesBackAndForth() {
    sql("CACHE TABLE %s", table);
    assertThat(
            rows(
                "CALL winnow.system.rollback(table => '%s', snapshot_id => %d)",
                table.substring("winnow.".length()), first))
        .isEqualTo("[%d,%d]", second, first);
    assertThat(rows("SELECT a, b FROM %s", table)).isEqualTo("[1,null] [1,null]");
    sql("UNCACHE TABLE %s", table);

    for (String name :
        List.of(table, location(table).toString(), "winnow.`" + location(table) + "`")) {
      sql("CALL winnow.system.rollback('%s', %d)", name, second);
    }
    assertThat(rows("SELECT a, b FROM %s", table)).isEqualTo("[2,x]");
  }

  @Test
  void rollbackDoesNotCrossAReplacement() {
    sql("REPLACE TABLE %s AS SELECT 3 AS a", table);
    assertThatThrownBy(() -> sql("CALL winnow.system.rollback('%s', %d)", table, second))
        .hasMessageContaining("VERSION AS OF " + second);
    sql("REPLACE TABLE %1$s AS SELECT * FROM %1$s VERSION AS OF %2$d", table, second);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[2,2026-02-01,x]");
  }

  @Test
  void filesShowsBucketsAndSegmentBounds() {
    assertThat(
            rows(
                "SELECT bucket = pmod(hash(1), 4), record_count, segment_min, typeof(segment_max), segment_max FROM %s.files VERSION AS OF %d",
                table, first))
        .isEqualTo("[true,2,2026-01-01,date,2026-01-03]");
    assertThat(rows("SELECT operation, summary['total-records'] FROM %s.snapshots", table))
        .isEqualTo("[append,2] [overwrite,1]");
  }

  @Test
  void aMetadataTableIsFoundInTheCurrentNamespace() {
    SparkSession session = spark().newSession();
    session.sql("USE winnow.db");
    assertThat(session.table(table.substring("winnow.db.".length()) + ".snapshots").count())
        .isEqualTo(2);

    String inSession = SharedSpark.freshSessionTable();
    sql("CREATE TABLE %s USING winnow AS SELECT 1 AS a", inSession);
    assertThat(
            scalar(
                "SELECT count(*) FROM %s.files",
                inSession.substring(inSession.lastIndexOf('.') + 1)))
        .isEqualTo(1L);
  }

  @Test
  void theNextQuerySeesWhatAnotherProcessDid() {
    Dataset<Row> early = spark().table(table);
    StoredTable elsewhere =
        StoredTable.open(new Storage(Configuration::new), location(table).toString());
    elsewhere.iceberg().manageSnapshots().rollbackTo(first).commit();
    assertThat(early.count()).isEqualTo(2);

    new TableFolder(elsewhere.storage(), elsewhere.location()).delete();
    elsewhere
        .draftCreation(
            new TableDeclaration(StructType.fromDDL("z INT"), List.of(), Map.of()).define(0))
        .publish();
    assertThat(spark().table(table).columns()).containsExactly("z");
  }
}
