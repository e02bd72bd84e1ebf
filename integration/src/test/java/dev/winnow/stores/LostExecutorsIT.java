package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.stores.Cluster.Store;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Kills the executors while one of them waits for the store, which makes the moment certain. */
@ExtendWith(Cluster.Shared.class)
class LostExecutorsIT {
  @Test
  void aWriteAndAQueryOutliveTheirExecutors(Cluster cluster) {
    Events events = new Events(cluster.session(Store.S3));
    events.create("survivor", ", 'primary_key' = 'user_id,id'");
    String rows = Events.rows(0, 100_000);

    // The first data file is stored by then, and its task has not ended.
    killAt(cluster, "PUT", ".index", () -> events.sql("INSERT INTO survivor " + rows));
    assertThat(events.sql("SELECT * FROM survivor.snapshots")).hasSize(1);
    assertThat(cluster.filesUnder(S3Server.BUCKET + "/warehouse/db/survivor/data"))
        .hasSizeGreaterThan(events.sql("SELECT * FROM survivor.files").size());

    killAt(cluster, "GET", ".parquet", () -> events.assertHolds("survivor", rows));
    assertThat(events.sql("CALL s3.system.verify(table => 'db.survivor')")).isEmpty();
  }

  private static void killAt(Cluster cluster, String method, String suffix, Runnable work) {
    AtomicBoolean isKilled = new AtomicBoolean();
    AtomicInteger lostTasks = new AtomicInteger();
    SparkContext context = SparkSession.active().sparkContext();
    context.addSparkListener(
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            lostTasks.addAndGet(end.reason() instanceof ExecutorLostFailure ? 1 : 0);
          }
        });
    cluster.proxy.watch(
        request -> {
          if (request.method().equals(method)
              && request.target().endsWith(suffix)
              && !isKilled.getAndSet(true)) {
            Cluster.killExecutors();
          }
        });
    Cluster.inTasks(work);
    assertThat(lostTasks).hasPositiveValue();
  }
}
