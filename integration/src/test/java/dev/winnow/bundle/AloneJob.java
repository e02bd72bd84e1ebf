package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Goes through each part of the product once, since a class-loading fault shows only when run. */
public final class AloneJob {
  private static final String TABLE = "winnow.db.events";

  private AloneJob() {}

  public static void main(String[] arguments) {
    Job job =
        Job.start(
            SparkSession.builder()
                .config(
                    "spark.sql.catalog.spark_catalog", "dev.winnow.spark.WinnowSessionCatalog"));
    job.sql(
        """
        CREATE TABLE plain USING parquet AS
        SELECT id % 5000 AS user_id, timestamp_seconds(id) AS ts, concat('c', id % 23) AS country,
               hex(xxhash64(id)) AS trace, concat('served by node', id % 9001) AS message
        FROM range(200000)""");
    job.sql("CREATE NAMESPACE winnow.db");
    job.sql(
        """
        CREATE TABLE winnow.db.events (
          user_id BIGINT, ts TIMESTAMP, country STRING, trace STRING, message STRING,
          INDEX trace_idx trace TYPE bloom_filter(0.01)
        ) USING winnow PARTITIONED BY (days(ts))
        TBLPROPERTIES ('distribution_key' = 'user_id', 'bucket_count' = '4',
                       'clustering_key' = 'user_id,ts', 'bitmap_columns' = 'country')""");
    job.sql("INSERT INTO " + TABLE + " SELECT * FROM plain");
    job.sql("CREATE INDEX message_idx ON " + TABLE + " USING ngram (lower(message))");

    for (String query :
        List.of(
            "SELECT * FROM {t} WHERE user_id = 42",
            "SELECT * FROM {t} WHERE trace = hex(xxhash64(77L))",
            "SELECT * FROM {t} WHERE message ILIKE '%NODE8999%'",
            "SELECT country, count(*), max(ts) FROM {t} WHERE user_id % 3 = 1 GROUP BY country",
            "SELECT * FROM {t} WHERE country = 'c7' ORDER BY ts DESC LIMIT 5",
            "SELECT count(*) FROM {t} a JOIN {t} b USING (user_id) WHERE a.country = 'c1'")) {
      job.assertSameRows(query, TABLE, "plain");
    }

    String lookup = "SELECT * FROM " + TABLE + " WHERE user_id = 42";
    assertThat(job.sql("EXPLAIN " + lookup).get(0).getString(0)).contains("Bucket Filter");
    Row read =
        job.spark()
            .sql(
                "CALL winnow.system.profile(query => :query)",
                Map.<String, Object>of("query", lookup))
            .where("step = 'read'")
            .first();
    assertThat(read.<Long>getAs("rows")).isBetween(40L, 10_000L);
    assertThat(job.sql("SELECT * FROM " + TABLE + ".snapshots")).isNotEmpty();

    String spread = "SELECT country, round(stddev(user_id), 3) FROM {t} GROUP BY country";
    job.assertSameRows(spread, TABLE, "plain");
    assertThat(job.sql("EXPLAIN " + spread.replace("{t}", TABLE)).get(0).getString(0))
        .contains("moments");

    job.sql("CREATE TABLE in_session USING winnow CLUSTER BY (ts) AS SELECT * FROM plain");
    job.assertSameRows("SELECT * FROM {t} WHERE ts < timestamp_seconds(9)", "in_session", "plain");

    job.sql(
        """
        CREATE TABLE winnow.db.daily (ts TIMESTAMP, trace STRING, day DATE GENERATED ALWAYS AS (CAST(ts AS DATE)))
        USING winnow PARTITIONED BY (day)""");
    job.sql("INSERT INTO winnow.db.daily SELECT ts, trace FROM plain");
    job.sql("UPDATE winnow.db.daily SET ts = ts + INTERVAL 9 DAYS WHERE ts < timestamp_seconds(7)");
    assertThat(job.sql("SELECT * FROM winnow.db.daily WHERE day > DATE '1970-01-08'")).hasSize(7);
    assertThat(
            job.sql(
                "CALL winnow.system.profile(\"SELECT * FROM winnow.db.daily WHERE ts > timestamp_seconds(99) AND lower(trace) = 'a'\")"))
        .extracting(step -> step.getString(1) + " " + step.getString(4))
        .anyMatch(step -> step.startsWith("Partition Filter day >="))
        .anyMatch(step -> step.startsWith("Why Not") && step.contains("Run: CREATE INDEX"));

    // This expression has a class of ours inside one of Scala's lists.
    job.sql(
        "CREATE INDEX seen_idx ON winnow.db.daily USING minmax (coalesce(try_cast(trace AS TIMESTAMP), ts))");
    job.sql("CALL winnow.system.compact('db.daily')");
    assertThat(job.sql("CALL winnow.system.verify('db.daily')")).isEmpty();
    assertThat(job.sql("SELECT * FROM winnow.db.daily.indexes WHERE coverage = 1")).hasSize(1);
    job.finish();
  }
}
