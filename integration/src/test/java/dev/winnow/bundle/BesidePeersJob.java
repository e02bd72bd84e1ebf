package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Uses three formats in one session, and reads Winnow's tables with Iceberg's own connector. */
public final class BesidePeersJob {
  private static final String TYPES_THAT_ICEBERG_HAS =
      """
      id, id % 2 = 0 AS flag, CAST(id AS INT) AS i, CAST(id / 3 AS FLOAT) AS f,
      if(id = 5, double('NaN'), id / 7) AS d, CAST(id / 4 AS DECIMAL(9,2)) AS d9,
      CAST(-id AS DECIMAL(18,4)) AS d18, CAST(id * 1E20 AS DECIMAL(38,10)) AS d38,
      date_add(DATE '1969-12-25', CAST(id % 9 AS INT)) AS day, timestamp_seconds(id) AS ts,
      CAST(timestamp_seconds(id) AS TIMESTAMP_NTZ) AS ntz, concat('größe ', id % 7) AS s,
      if(id % 5 = 0, NULL, hex(xxhash64(id))) AS unique, unhex(hex(id)) AS bytes,
      named_struct('a', id, 'b', array(id, NULL)) AS nested, map(id, array('x', 'y')) AS pairs""";

  private BesidePeersJob() {}

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    Job job =
        Job.start(
            SparkSession.builder()
                .config(
                    "spark.sql.catalog.spark_catalog",
                    "org.apache.spark.sql.delta.catalog.DeltaCatalog")
                .config("spark.databricks.delta.snapshotPartitions", "2")
                .config("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.iceberg.type", "hadoop")
                .config(
                    "spark.sql.catalog.iceberg.warehouse", folder.resolve("warehouse").toString()));
    job.sql("CREATE NAMESPACE winnow.db");
    eachFormatKeepsItsOwnStatements(job);
    icebergReadsEveryType(job);
    icebergReadsChangedRowsAndTheirLineage(job);
    icebergReadsUpserts(job);
    valuesThatIcebergWritesAreNotTrusted(job);
    job.finish();
  }

  private static void eachFormatKeepsItsOwnStatements(Job job) {
    job.sql("CREATE TABLE in_delta USING delta AS SELECT id, id % 10 AS k FROM range(1000)");
    job.sql("CREATE TABLE iceberg.db.own USING iceberg AS SELECT * FROM in_delta");
    job.sql("CREATE TABLE winnow.db.t USING winnow AS SELECT * FROM iceberg.db.own");

    job.sql("OPTIMIZE in_delta ZORDER BY (k)");
    job.sql("ALTER TABLE iceberg.db.own WRITE ORDERED BY k");
    job.sql("CALL iceberg.system.rewrite_manifests('db.own')");
    job.sql("ALTER TABLE winnow.db.t ADD INDEX k_idx k TYPE bloom_filter");
    job.sql("ALTER TABLE winnow.db.t MATERIALIZE INDEX k_idx");
    assertThat(job.sql("SHOW INDEXES ON winnow.db.t")).isNotEmpty();

    job.assertSameRows(
        "SELECT * FROM {t} t JOIN in_delta USING (id) JOIN iceberg.db.own USING (id) WHERE t.k = 3",
        "winnow.db.t",
        "in_delta");
  }

  private static void icebergReadsChangedRowsAndTheirLineage(Job job) {
    // Each format runs the statements itself, so the others' are the reference.
    for (String table : List.of("winnow.db.t", "iceberg.db.own", "in_delta")) {
      job.sql("DELETE FROM " + table + " WHERE k = 1");
      job.sql("UPDATE " + table + " SET k = k + 10 WHERE id % 3 = 0");
      job.sql(
          "MERGE INTO "
              + table
              + " t USING (SELECT id, -1L AS k FROM range(900, 1100)) s ON t.id = s.id WHEN MATCHED AND t.k = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
    }
    job.assertSameRows("SELECT * FROM {t}", "iceberg.db.t", "in_delta");
    job.assertSameRows("SELECT * FROM {t}", "winnow.db.t", "iceberg.db.own");
    job.assertSameRows(
        "SELECT *, _pos, _row_id, _last_updated_sequence_number FROM {t}",
        "iceberg.db.t",
        "winnow.db.t");
  }

  private static void valuesThatIcebergWritesAreNotTrusted(Job job) {
    job.sql(
        "CREATE TABLE winnow.db.derived (a INT, b INT GENERATED ALWAYS AS (a + 1)) USING winnow PARTITIONED BY (b)");
    job.sql("INSERT INTO winnow.db.derived VALUES (1), (2)");
    job.sql("INSERT INTO iceberg.db.derived VALUES (1, 99)");
    job.sql("CALL winnow.system.compact('db.derived')");
    job.assertSameRows(
        "SELECT * FROM {t} WHERE a = 1", "winnow.db.derived", "VALUES (1, 2), (1, 99) v(a, b)");
  }

  /** The first write deletes rows of its own files, and the second is checked in tasks. */
  private static void icebergReadsUpserts(Job job) {
    job.sql(
        "CREATE TABLE winnow.db.keyed (id BIGINT PRIMARY KEY, seq BIGINT) USING winnow TBLPROPERTIES (sequence_column = 'seq', bucket_count = 2)");
    job.sql("INSERT INTO winnow.db.keyed SELECT id % 3000, id FROM range(5000)");
    job.sql(
        "INSERT INTO winnow.db.keyed WITH (delete_when = 'id % 7 = 0') SELECT id, 4000 FROM range(1100000)");
    job.assertSameRows(
        "SELECT count(*), sum(id), sum(seq) FROM {t}",
        "iceberg.db.keyed",
        "(SELECT id, IF(id BETWEEN 1001 AND 1999, id + 3000, 4000) AS seq FROM range(1100000) WHERE id % 7 <> 0 OR id BETWEEN 1001 AND 1999)");
  }

  private static void icebergReadsEveryType(Job job) {
    job.sql(
        """
        CREATE TABLE plain USING parquet AS SELECT %s,
          CAST(id %% 100 AS TINYINT) AS tiny, CAST(id AS SMALLINT) AS small,
          CAST(id AS VARCHAR(9)) AS bounded, collate(hex(id), 'UTF8_LCASE') AS collated,
          make_ym_interval(0, CAST(id AS INT)) AS months, make_dt_interval(0, 0, 0, id) AS duration,
          parse_json(concat('{"a":', id, '}')) AS json
        FROM range(3000)"""
            .formatted(TYPES_THAT_ICEBERG_HAS));
    icebergReads(job, "typed", "'distribution_key' = 'id', 'clustering_key' = 'ts'");
    icebergReads(job, "by_row", "'primary_key' = 'id', 'orientation' = 'row'");
    icebergReads(job, "hybrid", "'primary_key' = 'id', 'orientation' = 'row,column'");
    icebergReadsChangedRowFiles(job);
  }

  /** Deletion vectors count positions across blocks, and fields match by id. */
  private static void icebergReadsChangedRowFiles(Job job) {
    job.sql("DELETE FROM winnow.db.by_row WHERE id % 11 = 0");
    job.sql("UPDATE winnow.db.by_row SET i = -i WHERE id % 13 = 0");
    job.sql("ALTER TABLE winnow.db.by_row RENAME COLUMN unique TO `1 odd name`");
    job.sql("ALTER TABLE winnow.db.by_row ALTER COLUMN i TYPE BIGINT");
    job.sql("INSERT INTO winnow.db.by_row SELECT id + 3000, * EXCEPT (id) FROM plain WHERE id < 9");
    job.sql("REFRESH TABLE iceberg.db.by_row");
    job.assertSameRows(
        "SELECT id, i, `1 odd name`, _row_id FROM {t}", "iceberg.db.by_row", "winnow.db.by_row");
  }

  private static void icebergReads(Job job, String name, String layout) {
    job.sql(
        """
        CREATE TABLE winnow.db.%s USING winnow PARTITIONED BY (day, bucket(2, s))
        TBLPROPERTIES (%s, 'bucket_count' = '2', 'index_granularity' = '64')
        AS SELECT * FROM plain WHERE id < 2000"""
            .formatted(name, layout));
    job.sql("INSERT INTO winnow.db." + name + " SELECT * FROM plain WHERE id >= 2000");

    for (String query :
        List.of(
            "SELECT * EXCEPT (tiny, small, months, duration, json) FROM {t}",
            // Iceberg sees these types as the numbers that store them.
            "SELECT id, int(tiny), int(small), int(months), to_json(json) FROM {t}",
            // Flat columns take Iceberg's vectorized reader, and filters trust our statistics.
            "SELECT id, flag, i, f, d, d9, d18, d38, day, ts, ntz, s, unique, bytes FROM {t}",
            "SELECT id FROM {t} WHERE s = 'größe 3' AND day = DATE '1969-12-31'",
            "SELECT id FROM {t} WHERE d38 > 2.9E23BD OR d18 = -7 OR f < 1 OR unique > 'FF'",
            "SELECT id FROM {t} WHERE ts < timestamp_seconds(10) OR nested.a = 77",
            "SELECT count(*), count(unique), min(i), max(ts) FROM {t}")) {
      job.assertSameRows(query, "iceberg.db." + name, "plain");
    }
    assertThat(
            job.sql("SELECT duration FROM iceberg.db." + name + " WHERE id = 7").get(0).getLong(0))
        .isEqualTo(7_000_000);
  }
}
