package dev.winnow.spark.scan;

import static dev.winnow.spark.SharedSpark.sql;

import dev.winnow.spark.SharedSpark;

/** A table too large for a scan of all of it to be tiny, and the same rows in Parquet. */
final class Events {
  static final int ROWS = 200_000;
  static final String TABLE = SharedSpark.freshTable();
  static final String REFERENCE =
      SharedSpark.reference(
          """
          SELECT id, id % 5000 AS user_id, timestamp_seconds(id * 60) AS ts,
            IF(id % 41 = 0, NULL, concat('c', id % 7)) AS country, CAST(id % 3 AS TINYINT) AS level,
            CAST(IF(id % 13 = 0, NULL, id % 1000 / 8) AS DECIMAL(10, 2)) AS amount,
            CAST(id * 1e20BD AS DECIMAL(38, 4)) AS wide, IF(id % 2 = 0, -1, 1) * (id % 4) / 4D AS ratio,
            hex(xxhash64(id)) AS trace, IF(id % 2 = 0, 'a', 'A') COLLATE UTF8_LCASE AS letter,
            named_struct('x', id % 10, 'y', array(id)) AS nested
          FROM range(200000)
          """);

  static {
    // Small granules make a scan of every row too much work for the driver.
    sql(
        """
        CREATE TABLE %s USING winnow TBLPROPERTIES ('distribution_key' = 'user_id',
          'bucket_count' = '4', 'clustering_key' = 'user_id,ts', 'segment_key' = 'ts',
          'bitmap_columns' = 'country', 'index_granularity' = '32') AS SELECT * FROM %s
        """,
        TABLE, REFERENCE);
  }

  private Events() {}
}
