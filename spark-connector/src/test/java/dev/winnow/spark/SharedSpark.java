package dev.winnow.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.collection.immutable.Map$;

/** The one Spark session of this module's tests, with the catalog {@code winnow}. */
public final class SharedSpark {
  private static final Path ROOT = Utils.createTempDir().toPath();
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final SparkSession SPARK = start();

  private SharedSpark() {}

  private static SparkSession start() {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.shuffle.partitions", "3")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.warehouse.dir", ROOT.resolve("default").toString())
            // Parquet tables give the reference answers, and Spark's Parquet filters lose rows.
            .config("spark.sql.parquet.filterPushdown", "false")
            .config("spark.sql.extensions", "dev.winnow.spark.WinnowExtensions")
            .config("spark.sql.catalog.spark_catalog", "dev.winnow.spark.WinnowSessionCatalog")
            .config("spark.sql.catalog.winnow", "dev.winnow.spark.WinnowCatalog")
            .config("spark.sql.catalog.winnow.warehouse", ROOT.resolve("winnow").toString())
            .getOrCreate();
    spark.sql("CREATE NAMESPACE winnow.db");
    return spark;
  }

  public static SparkSession spark() {
    return SPARK;
  }

  /** A session with the same catalogs, but without Winnow's extensions. */
  public static SparkSession withoutExtensions() {
    return new org.apache.spark.sql.classic.SparkSession(
        SPARK.sparkContext(),
        Option.empty(),
        Option.empty(),
        new SparkSessionExtensions(),
        Map$.MODULE$.empty(),
        Map$.MODULE$.empty());
  }

  /** Runs a statement, as a format string if there are arguments, and collects its rows. */
  public static List<Row> sql(String statement, Object... arguments) {
    return SPARK
        .sql(arguments.length == 0 ? statement : statement.formatted(arguments))
        .collectAsList();
  }

  /** The first column of the only row. */
  public static Object scalar(String query, Object... arguments) {
    List<Row> rows = sql(query, arguments);
    assertThat(rows).hasSize(1);
    return rows.get(0).get(0);
  }

  public static String explain(String query, Object... arguments) {
    return (String) scalar("EXPLAIN " + query, arguments);
  }

  /** Waits until the listeners have seen every event. */
  public static void drainEvents() {
    try {
      SPARK.sparkContext().listenerBus().waitUntilEmpty(120_000);
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  /** An unused table name, {@code winnow.db.tN}. */
  public static String freshTable() {
    return "winnow.db.t" + NAMES.incrementAndGet();
  }

  /** An unused name in Spark's own catalog. */
  public static String freshSessionTable() {
    return "spark_catalog.default.s" + NAMES.incrementAndGet();
  }

  /** A path at which nothing exists yet. */
  public static Path freshPath() {
    return ROOT.resolve("path" + NAMES.incrementAndGet());
  }

  /** The folder of a table named by {@link #freshTable} or {@link #freshSessionTable}. */
  public static Path location(String table) {
    return ROOT.resolve(table.replace("spark_catalog.", "").replace('.', '/'));
  }

  /** Stores a query's rows in a Parquet table, which is read without pruning, and names it. */
  public static String reference(String query) {
    String table = freshSessionTable();
    sql("CREATE TABLE %s USING parquet AS %s", table, query);
    return table;
  }

  /** Checks that a query over <code>{t}</code> gives the same rows on both tables, in any order. */
  public static void assertSameRows(String query, String table, String reference) {
    assertSameRows(query + "\n" + table, on(table, query), on(reference, query));
  }

  public static void assertSameRows(
      String description, Dataset<Row> actual, Dataset<Row> expected) {
    Answer.of(actual).sorted().assertEqualTo(Answer.of(expected).sorted(), description);
  }

  /** As {@link #assertSameRows}, for a query whose ORDER BY leaves no ties. */
  public static void assertSameOrder(String query, String table, String reference) {
    Answer.of(on(table, query)).assertEqualTo(Answer.of(on(reference, query)), query);
  }

  /** A query with the table's name in place of <code>{t}</code>. */
  public static Dataset<Row> on(String table, String query) {
    return SPARK.sql(query.replace("{t}", table));
  }

  /** Runs the body under other session settings. */
  public static void withSettings(Map<String, String> settings, Runnable body) {
    Map<String, String> before = new HashMap<>();
    settings.keySet().forEach(key -> before.put(key, SPARK.conf().get(key, null)));
    try {
      settings.forEach(SPARK.conf()::set);
      body.run();
    } finally {
      before.forEach(
          (key, value) -> {
            if (value == null) {
              SPARK.conf().unset(key);
            } else {
              SPARK.conf().set(key, value);
            }
          });
    }
  }

  /** How many Spark jobs an action starts. */
  public static int jobsOf(Runnable action) {
    var scheduler = SPARK.sparkContext().dagScheduler();
    int before = scheduler.numTotalJobs();
    action.run();
    return scheduler.numTotalJobs() - before;
  }
}
