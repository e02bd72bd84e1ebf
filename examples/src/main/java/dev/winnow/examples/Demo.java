package dev.winnow.examples;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Loads a clickstream into Winnow and into plain Parquet, and runs the same queries on both. */
public final class Demo {
  private static final long ROWS = 5_000_000;
  private static final int WARM_UP_RUNS = 3;
  private static final int TIMED_RUNS = 5;

  private static final String CREATE =
      """
      CREATE TABLE winnow.db.events (
        user_id BIGINT, ts TIMESTAMP, country STRING, device STRING,
        amount DECIMAL(10,2), trace STRING, message STRING,
        INDEX trace_idx trace TYPE bloom_filter,
        INDEX message_idx message TYPE ngram
      ) USING winnow
      TBLPROPERTIES ('distribution_key' = 'user_id', 'bucket_count' = '8',
                     'clustering_key' = 'user_id,ts', 'bitmap_columns' = 'country,device')
      """;

  private static final String GENERATE =
      """
      SELECT pmod(xxhash64(id, 1), 200000) AS user_id,
             timestamp_seconds(1767225600 + id) AS ts,
             concat('c', pmod(xxhash64(id, 2), 50)) AS country,
             elt(1 + pmod(hash(id), 4), 'ios', 'android', 'web', 'tv') AS device,
             CAST(pmod(xxhash64(id, 3), 100000) / 100 AS DECIMAL(10,2)) AS amount,
             hex(xxhash64(id, 4)) AS trace,
             concat('GET /item/', pmod(xxhash64(id, 5), 300),
                    if(pmod(xxhash64(id, 6), 250000) = 0, ' OutOfMemoryError', ' ok')) AS message
      """;

  private static final List<Map.Entry<String, String>> QUERIES =
      List.of(
          Map.entry("One user's events", "SELECT * FROM {t} WHERE user_id = 4242"),
          Map.entry("One trace id", "SELECT * FROM {t} WHERE trace = hex(xxhash64(77L, 4))"),
          Map.entry("A word in a message", "SELECT * FROM {t} WHERE message LIKE '%OutOfMemory%'"),
          Map.entry(
              "A count on two columns",
              "SELECT count(*) FROM {t} WHERE country = 'c7' AND device = 'tv'"),
          Map.entry("The ten latest events", "SELECT * FROM {t} ORDER BY ts DESC LIMIT 10"));

  private final SparkSession spark;

  private Demo(SparkSession spark) {
    this.spark = spark;
  }

  public static void main(String[] arguments) throws IOException {
    LocalSpark.run((spark, folder) -> new Demo(spark).run());
  }

  private void run() {
    System.out.printf("Loading %,d rows into plain Parquet, and into%n%n%s%n", ROWS, CREATE);
    spark.sql("CREATE TABLE plain USING parquet AS " + GENERATE + " FROM range(" + ROWS + ")");
    spark.sql(CREATE);
    spark.sql("INSERT INTO winnow.db.events SELECT * FROM plain");

    System.out.printf(
        "%-24s %10s %9s %11s %10s %9s%n",
        "", "rows read", "skipped", "Parquet", "Winnow", "speed-up");
    QUERIES.forEach(query -> compare(query.getKey(), query.getValue()));
  }

  private void compare(String title, String query) {
    String onParquet = query.replace("{t}", "plain");
    String onWinnow = query.replace("{t}", "winnow.db.events");
    if (!new HashSet<>(rows(onParquet)).equals(new HashSet<>(rows(onWinnow)))) {
      throw new IllegalStateException("The answers differ: " + query);
    }
    double parquet = medianMilliseconds(onParquet);
    double winnow = medianMilliseconds(onWinnow);
    long read = Profile.rowsRead(spark, onWinnow);
    System.out.printf(
        "%-24s %,10d %8.2f%% %,8.0f ms %,7.0f ms %8.1fx%n",
        title, read, 100.0 * (ROWS - read) / ROWS, parquet, winnow, parquet / winnow);
  }

  private double medianMilliseconds(String query) {
    double[] times = new double[WARM_UP_RUNS + TIMED_RUNS];
    for (int run = 0; run < times.length; run++) {
      long start = System.nanoTime();
      rows(query);
      times[run] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(times, WARM_UP_RUNS, times.length);
    return times[WARM_UP_RUNS + TIMED_RUNS / 2];
  }

  private List<Row> rows(String query) {
    return spark.sql(query).collectAsList();
  }
}
