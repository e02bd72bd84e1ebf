package dev.winnow.spark.history;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.query.Query;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.ScanUse;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.ThreadUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The scans of all tables in the running application. A query only adds a reference to a list; its
 * shape is worked out and saved later, by one thread in the background.
 */
public final class QueryHistory {
  private static final Logger LOG = LoggerFactory.getLogger(QueryHistory.class);
  private static final int MAX_TABLES = 256;

  /** A scan is saved once it is this old, by when most have their final figures. */
  private static final long SAVE_MILLIS = 60_000;

  /** Storage that hangs must not keep an application from ending. */
  private static final long LAST_SAVE_SECONDS = 60;

  private static final ScheduledExecutorService SAVER = startSaver();

  private static final LoadingCache<String, TableHistory> TABLES =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MAX_TABLES)
          .evictionListener(QueryHistory::saveEvicted)
          .build(TableHistory::new);

  /** The contexts whose end is listened for. */
  private static final Set<SparkContext> WATCHED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private QueryHistory() {}

  /** Records that a scan starts, and gives what its splits report to. */
  public static Tally begin(String tableName, TableVersion table, Query query, ScanUse use) {
    SparkContext context = SparkSession.active().sparkContext();
    if (WATCHED.add(context)) {
      watch(context);
    }
    Tally tally = new Tally();
    context.register(tally);
    RecordedScan scan = new RecordedScan(Demand.of(query, use), tally);
    TableHistory history = of(table);
    if (history.add(scan, table, HistoryOption.folderOf(tableName, table))) {
      SAVER.execute(() -> history.save(scan.startMillis() - 1));
    }
    return tally;
  }

  /** This application's latest scans of a table, the oldest first. */
  public static List<RecordedScan> scans(TableVersion table) {
    return of(table).latest();
  }

  /** The shapes that other applications have saved. */
  public static List<Runs> savedByOthers(TableVersion table) {
    return of(table).savedByOthers(table.storage(), Set.copyOf(HistoryOption.folders().values()));
  }

  /** Saves what is left, and forgets all. */
  static void endApplication() {
    try {
      SAVER.submit(() -> save(Long.MAX_VALUE)).get(LAST_SAVE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("The last queries are missing from the query history: {}", e.toString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    TABLES.invalidateAll();
  }

  private static TableHistory of(TableVersion table) {
    return TABLES.get(table.metadata().uuid());
  }

  private static void save(long untilMillis) {
    TABLES.asMap().values().forEach(history -> history.save(untilMillis));
  }

  private static void saveEvicted(
      @Nullable String uuid, @Nullable TableHistory history, RemovalCause cause) {
    if (history != null) {
      SAVER.execute(() -> history.save(Long.MAX_VALUE));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A save logs its own failure.
  private static ScheduledExecutorService startSaver() {
    ScheduledExecutorService saver =
        ThreadUtils.newDaemonSingleThreadScheduledExecutor("winnow-query-history");
    saver.scheduleWithFixedDelay(
        () -> save(System.currentTimeMillis() - SAVE_MILLIS),
        SAVE_MILLIS,
        SAVE_MILLIS,
        TimeUnit.MILLISECONDS);
    return saver;
  }

  private static void watch(SparkContext context) {
    context.addSparkListener(
        new SparkListener() {
          @Override
          public void onApplicationEnd(SparkListenerApplicationEnd end) {
            endApplication();
          }
        });
  }
}
