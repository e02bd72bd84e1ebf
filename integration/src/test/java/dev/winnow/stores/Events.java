package dev.winnow.stores;

import dev.winnow.bundle.Job;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Clickstream rows, a table for them with an index of each kind, and checks against plain rows. */
record Events(SparkSession spark) {
  static final List<String> QUERIES =
      List.of(
          "SELECT * FROM {t} WHERE user_id = 42",
          "SELECT * FROM {t} WHERE trace = hex(xxhash64(7778L))",
          "SELECT id FROM {t} WHERE message LIKE '%Fault7000Exc%' OR message LIKE '% node 3 %' AND status = 503",
          "SELECT id, trace FROM {t} WHERE amount = 77",
          "SELECT * FROM {t} WHERE country = 'c7' ORDER BY ts DESC LIMIT 5",
          "SELECT country, count(*), sum(xxhash64(*) % 1000) FROM {t} GROUP BY country");

  /** A query for the rows with the ids from one up to another. */
  static String rows(long from, long to) {
    return """
        SELECT id, id %% 5000 AS user_id, timestamp_seconds(id) AS ts, concat('c', id %% 23) AS country,
          IF(id %% 997 = 0, 503, 200) AS status, pmod(xxhash64(id, 1), 9000) AS amount, hex(xxhash64(id)) AS trace,
          concat('served by node ', id %% 40, IF(id %% 1000 = 0, concat(' Fault', id, 'Exception'), ' ok')) AS message
        FROM range(%d, %d, 1, 2)"""
        .formatted(from, to);
  }

  void create(String table, String properties) {
    sql(
        """
        CREATE TABLE %s (
          id BIGINT, user_id BIGINT, ts TIMESTAMP, country STRING, status INT, amount BIGINT, trace STRING, message STRING,
          INDEX by_trace trace TYPE bloom_filter, INDEX by_gram message TYPE ngram
        ) USING winnow TBLPROPERTIES ('distribution_key' = 'user_id', 'bucket_count' = '4',
          'clustering_key' = 'user_id,ts', 'segment_key' = 'ts', 'bitmap_columns' = 'country'%s)"""
            .formatted(table, properties));
  }

  List<Row> sql(String statement) {
    return spark.sql(statement).collectAsList();
  }

  /** Checks that a query over <code>{t}</code> has rows, and the same on a table and on a query. */
  void assertSame(String query, String table, String expected) {
    new Job(spark).assertSameRows(query, table, "(" + expected + ")");
  }

  void assertHolds(String table, String expected) {
    assertSame("SELECT count(*), sum(xxhash64(*) % 1000) FROM {t}", table, expected);
  }
}
