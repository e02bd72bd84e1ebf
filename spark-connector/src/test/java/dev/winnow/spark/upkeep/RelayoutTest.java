package dev.winnow.spark.upkeep;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.call;
import static dev.winnow.spark.catalog.Tables.count;
import static dev.winnow.spark.catalog.Tables.create;
import static dev.winnow.spark.catalog.Tables.files;
import static dev.winnow.spark.catalog.Tables.rows;
import static dev.winnow.spark.catalog.Tables.vacuumAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.SharedSpark;
import dev.winnow.spark.catalog.Tables;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RelayoutTest {
  private static final String ROWS =
      "SELECT id %% 40 AS a, id AS b, TIMESTAMP_SECONDS(id * 400) AS ts, 'v%d' AS v FROM range(%d, %d)";

  private static String keyed() {
    return create(
        "(a BIGINT, b BIGINT, ts TIMESTAMP, v STRING) TBLPROPERTIES (primary_key = 'a,b', distribution_key = 'a', bucket_count = 3, on_conflict = 'update')");
  }

  private static String property(String table, String name) {
    return sql("SHOW TBLPROPERTIES %s ('%s')", table, name).get(0).getString(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET TBLPROPERTIES (distribution_key = 'B', bucket_count = 2, clustering_key = 'v:desc', segment_key = 'ts')",
        "SET TBLPROPERTIES (bucket_count = 5)",
        "SET TBLPROPERTIES (distribution_key = '', index_granularity = 64)",
        "SET TBLPROPERTIES (dictionary_encoding_columns = 'b')",
        "CLUSTER BY (ts, a)",
        "ADD PARTITION FIELD days(ts)"
      })
  void answersAndKeysHoldOnTheMixAndCompactConverges(String change) {
    String table = keyed();
    sql("INSERT INTO %s %s", table, ROWS.formatted(1, 0, 400));
    List<Row> old = sql("SELECT file_path FROM %s.files", table);

    sql("ALTER TABLE %s %s", table, change);
    assertThat(sql("SELECT file_path FROM %s.files", table)).isEqualTo(old);
    sql("INSERT INTO %s %s", table, ROWS.formatted(2, 300, 600));

    String expected =
        "(%s UNION ALL %s)".formatted(ROWS.formatted(1, 0, 300), ROWS.formatted(2, 300, 600));
    for (int pass = 0; pass < 2; pass++) {
      for (String query :
          List.of(
              "SELECT * FROM {t} WHERE a = 7 OR b = 350",
              "SELECT a, count(*), max(v) FROM {t} GROUP BY a")) {
        SharedSpark.assertSameRows(query, table, expected);
      }
      assertThat(call("verify", table)).isEmpty();
      assertThat(call("compact", table).get(0).<Integer>getAs("commits") == 0).isEqualTo(pass == 1);
    }
    assertThat(sql("SELECT file_path FROM %s.files", table)).doesNotContainAnyElementsOf(old);
    assertThat(
            scalar(
                "SELECT count(DISTINCT layout_id) = 1 AND count(*) = count(DISTINCT struct(partition, bucket)) FROM %s.files",
                table))
        .isEqualTo(true);
  }

  @Test
  void otherKeysStayAndUnsetGivesTheDefault() {
    String table = keyed();
    sql("ALTER TABLE %s SET TBLPROPERTIES (clustering_key = 'ts')", table);
    sql("ALTER TABLE %s UNSET TBLPROPERTIES (distribution_key)", table);
    assertThat(
            Stream.of("distribution_key", "bucket_count", "clustering_key")
                .map(name -> property(table, name)))
        .containsExactly("a,b", "3", "ts");
  }

  @Test
  void aMistakeChangesNothing() {
    String table = keyed();
    TableVersion before = Tables.load(table).readVersion();
    Map.of(
            "SET TBLPROPERTIES (primary_key = 'a')", "primary_key",
            "UNSET TBLPROPERTIES (primary_key)", "primary_key",
            "SET TBLPROPERTIES (distribution_key = 'v')", "is not in the primary_key",
            "SET TBLPROPERTIES (clustering_key = 'nope', bucket_count = 2)", "nope",
            "SET TBLPROPERTIES (distribution_key = '', bucket_count = 2)", "no distribution_key",
            "ADD PARTITION FIELD weeks(ts)", "the transforms are",
            "DROP PARTITION FIELD v", "is not partitioned by v")
        .forEach(
            (change, message) ->
                assertThatThrownBy(() -> sql("ALTER TABLE %s %s", table, change))
                    .hasMessageContaining(message));
    sql("ALTER TABLE %s SET TBLPROPERTIES (bucket_count = 3)", table);
    assertThat(Tables.load(table).readVersion()).isSameAs(before);
  }

  @Test
  void snapshotsThatArePartitionedByADroppedColumnCanBeReadAndVacuumed() {
    String table = create("(id INT, n INT) PARTITIONED BY (n)");
    sql("INSERT INTO %s VALUES (1, 1), (2, 1), (3, 2)", table);
    sql("DELETE FROM %s WHERE id = 2", table);
    Object old = scalar("SELECT snapshot_id FROM %s.snapshots WHERE is_current", table);
    sql("ALTER TABLE %s DROP PARTITION FIELD n", table);
    call("compact", table);
    sql("ALTER TABLE %s DROP COLUMN n", table);

    assertThat(call("vacuum", table)).isEmpty();
    assertThat(count(table + " VERSION AS OF " + old + " WHERE n = 1")).isOne();
    call("rollback", table, "snapshot_id => " + old);
    assertThat(count(table)).isEqualTo(2);
    sql("INSERT INTO %s VALUES (4)", table);
    sql("DELETE FROM %s WHERE id = 1", table);
    call("compact", table);
    vacuumAll(table);
    assertThat(count(table)).isEqualTo(2);
  }

  @Test
  void boundsOfDifferentGranularitiesDoNotAnswerTogether() {
    String table =
        create("(id BIGINT) TBLPROPERTIES (clustering_key = 'id', index_granularity = 32)");
    sql("INSERT INTO %s SELECT id FROM range(0, 3000, 1, 1)", table);
    sql("ALTER TABLE %s SET TBLPROPERTIES (index_granularity = 1024)", table);
    sql("ALTER TABLE %s ADD COLUMN added INT", table);
    sql("CREATE INDEX late ON %s USING minmax (added)", table);

    assertThat(rows("SELECT max(id), count(added) FROM %s WHERE id < 100", table))
        .isEqualTo("[99,0]");
    assertThat(call("verify", table)).isEmpty();
  }

  @Test
  void aPartitionColumnCanGoOnceNoFileIsPartitionedByIt() {
    String table =
        create("(id INT, region STRING, ts TIMESTAMP) PARTITIONED BY (region, days(ts))");
    sql(
        "INSERT INTO %s VALUES (1, 'n', TIMESTAMP '2026-01-01'), (2, 's', TIMESTAMP '2026-01-02')",
        table);
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    sql("ALTER TABLE %s REPLACE PARTITION FIELD ts_day WITH months(TS)", table);
    sql("ALTER TABLE %s DROP PARTITION FIELD Region", table);
    assertThatThrownBy(() -> sql("ALTER TABLE %s DROP COLUMN region", table))
        .hasMessageContaining("compact");

    call("compact", table);
    sql("ALTER TABLE %s DROP COLUMN region", table);
    sql("INSERT INTO %s VALUES (3, TIMESTAMP '2026-02-01')", table);

    assertThat(rows("SELECT partition FROM %s.files", table))
        .isEqualTo("[ts_month=2026-01] [ts_month=2026-02]");
    assertThat(rows("SELECT region FROM %s VERSION AS OF %s", table, first)).isEqualTo("[n] [s]");
    Object last = scalar("SELECT max_by(snapshot_id, committed_at) FROM %s.snapshots", table);
    sql("CALL winnow.system.rollback('%s', %s)", table, first);
    assertThat(rows("SELECT id FROM " + table)).isEqualTo("[1] [2]");
    sql("CALL winnow.system.rollback('%s', %s)", table, last);
    assertThat(call("vacuum", table)).isEmpty();
    vacuumAll(table);
    assertThat(files(table, "data")).hasSize(2);
    assertThat(rows("SELECT id FROM " + table)).isEqualTo("[1] [2] [3]");
  }
}
