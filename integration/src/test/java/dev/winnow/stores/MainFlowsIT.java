package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.stores.Cluster.Store;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The life of a table on each kind of store, with executors in other processes. */
@ExtendWith(Cluster.Shared.class)
class MainFlowsIT {
  private static final int ROWS = 60_000;

  @ParameterizedTest
  @EnumSource
  void aTableIsLoadedIndexedChangedTidiedAndDropped(Store store, Cluster cluster) {
    Events events = new Events(cluster.session(store));
    String call = "CALL " + Cluster.catalog(store) + ".system.";
    events.create("life", ", 'primary_key' = 'user_id,id'");
    events.sql("INSERT INTO life " + Events.rows(0, ROWS / 2));
    events.sql("INSERT INTO life " + Events.rows(ROWS / 2, ROWS));
    for (String index :
        List.of(
            "minmax (amount)",
            "set (status)",
            "token (message)",
            "bitmap (status)",
            "sorted (amount) INCLUDE (id, trace)")) {
      events.sql("CREATE INDEX by_%s ON life USING %s".formatted(index.split(" ")[0], index));
    }
    String loaded = Events.rows(0, ROWS);
    Cluster.inTasks(
        () -> Events.QUERIES.forEach(query -> events.assertSame(query, "life", loaded)));
    assertThat(events.sql("EXPLAIN SELECT id, trace FROM life WHERE amount = 77").toString())
        .contains("Index Scan: by_sorted");
    long first =
        events
            .sql("SELECT snapshot_id FROM life.snapshots ORDER BY committed_at")
            .get(0)
            .getLong(0);

    events.sql(
        "INSERT INTO life WITH (on_conflict = 'update') " + Events.rows(ROWS - 500, ROWS + 500));
    events.sql("DELETE FROM life WHERE country = 'c3'");
    events.sql(
        """
        MERGE INTO life t USING (%s) s ON t.user_id = s.user_id AND t.id = s.id
        WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT *"""
            .formatted(Events.rows(0, 1000)));
    String changed =
        "SELECT * FROM (%s) WHERE (country = 'c3') = (id < 1000)"
            .formatted(Events.rows(0, ROWS + 500));
    events.assertHolds("life", changed);
    events.assertHolds("life VERSION AS OF " + first, Events.rows(0, ROWS / 2));

    events.sql(call + "compact(table => 'db.life')");
    events.sql(call + "vacuum(table => 'db.life', older_than => current_timestamp())");
    assertThat(events.sql(call + "verify(table => 'db.life')")).isEmpty();
    assertThat(events.sql("SELECT * FROM life.snapshots")).hasSize(1);
    String folder = cluster.root(store) + "/warehouse/db/life";
    assertThat(cluster.filesUnder(folder + "/data"))
        .hasSameSizeAs(events.sql("SELECT * FROM life.files"));
    Events.QUERIES.forEach(query -> events.assertSame(query, "life", changed));

    assertThat(events.sql("SHOW TABLES").toString()).contains("life");
    events.sql("DROP TABLE life");
    assertThat(events.sql("SHOW TABLES").toString()).doesNotContain("life");
    assertThat(cluster.filesUnder(folder)).isEmpty();
    events.sql(
        "CREATE TABLE life USING winnow TBLPROPERTIES ('primary_key' = 'id', 'bucket_count' = '2', 'orientation' = 'row,column') AS "
            + Events.rows(0, 5000));
    events.assertSame("SELECT * FROM {t} WHERE id IN (7, 4000)", "life", Events.rows(0, 5000));
  }

  @ParameterizedTest
  @EnumSource
  void pathTablesAreWrittenAndStreamed(Store store, Cluster cluster) throws Exception {
    SparkSession spark = cluster.session(store);
    Events events = new Events(spark);
    String source = cluster.root(store) + "/paths/a source";
    String sink = cluster.root(store) + "/paths/sink";
    for (int round = 0; round < 2; round++) {
      spark
          .sql(Events.rows(round * 2000, round * 2000 + 2000))
          .write()
          .format("winnow")
          .partitionBy("status")
          .mode("append")
          .save(source);
      spark
          .readStream()
          .format("winnow")
          .load(source)
          .writeStream()
          .format("winnow")
          .option("checkpointLocation", cluster.root(store) + "/paths/checkpoint")
          .trigger(Trigger.AvailableNow())
          .start(sink)
          .awaitTermination();
    }
    events.assertHolds(Cluster.catalog(store) + ".`" + sink + "`", Events.rows(0, 4000));

    spark.sql(Events.rows(0, 10)).write().format("winnow").mode("overwrite").save(source);
    assertThat(spark.read().format("winnow").load(source).count()).isEqualTo(10);
    assertThatThrownBy(
            () ->
                spark
                    .range(1)
                    .write()
                    .format("winnow")
                    .save(cluster.root(store) + "/paths/checkpoint"))
        .hasMessageContaining("not a Winnow table");
  }
}
