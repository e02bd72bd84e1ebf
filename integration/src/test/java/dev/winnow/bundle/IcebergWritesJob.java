package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Changes Winnow's tables with Iceberg's own connector, whose reading is the reference. */
public final class IcebergWritesJob {
  private static final String ROWS =
      "SELECT id, CAST(id %% 2 AS INT) AS part, id * 7919 %% 1000 AS amount, concat('c', id %% 5) AS country, hex(xxhash64(id)) AS trace, concat('user', id %% 211, ' logged in') AS message FROM range(%d, %d)";

  private static final List<String> QUERIES =
      List.of(
          "SELECT *, _row_id FROM {t}",
          "SELECT * FROM {t} WHERE id IN (3, 1003, 2003, 2990)",
          "SELECT country, count(*), max(amount) FROM {t} WHERE country <> 'c2' GROUP BY country",
          "SELECT id FROM {t} WHERE trace IN (hex(xxhash64(3L)), hex(xxhash64(2003L)))",
          "SELECT id FROM {t} WHERE message LIKE '%ser17 l%' OR message = 'user5 logged in'",
          "SELECT id, amount FROM {t} WHERE amount BETWEEN 500 AND 510 OR amount < 0",
          "SELECT amount, id FROM {t} ORDER BY amount, id LIMIT 20",
          "SELECT count(*), sum(l.amount) FROM {t} l JOIN {t} r USING (id)");

  private final Job job;

  private IcebergWritesJob(Job job) {
    this.job = job;
  }

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    Job job =
        Job.start(
            SparkSession.builder()
                .config("spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.iceberg.type", "hadoop")
                .config("spark.sql.catalog.iceberg.cache-enabled", "false")
                .config("spark.sql.catalog.iceberg.warehouse", folder + "/warehouse"));
    job.sql("CREATE NAMESPACE winnow.db");
    IcebergWritesJob checks = new IcebergWritesJob(job);
    checks.changesOfEveryKind();
    checks.appendToATableWithAKey();
    checks.importedFiles(folder + "/plain");
    checks.otherFormatsAreRefused();
    job.finish();
  }

  private void changesOfEveryKind() {
    job.sql(
        """
        CREATE TABLE winnow.db.t (
          id BIGINT, part INT, amount BIGINT, country STRING, trace STRING, message STRING,
          INDEX a amount TYPE minmax, INDEX b country TYPE set, INDEX c trace TYPE bloom_filter,
          INDEX d message TYPE token, INDEX e message TYPE ngram, INDEX f amount TYPE sorted INCLUDE (id))
        PARTITIONED BY (part) TBLPROPERTIES (distribution_key = 'id', bucket_count = 2, clustering_key = 'id',
          index_granularity = 64, 'write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read')""");
    job.sql("INSERT INTO winnow.db.t " + ROWS.formatted(0, 2000));
    job.sql("DELETE FROM winnow.db.t WHERE id % 13 = 1");

    job.sql("INSERT INTO iceberg.db.t " + ROWS.formatted(2000, 3000));
    job.sql("DELETE FROM iceberg.db.t WHERE id % 11 = 0");
    job.sql(
        "MERGE INTO iceberg.db.t t USING (SELECT id FROM range(0, 3000, 17)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET amount = -t.id");
    // This one copies on write, and so replaces files of Winnow's with Iceberg's.
    job.sql("UPDATE iceberg.db.t SET country = 'c9' WHERE id = 1004");
    assertSameAnswers("t");

    job.sql("ALTER TABLE winnow.db.t MATERIALIZE INDEX");
    job.sql("UPDATE winnow.db.t SET amount = 505 WHERE id % 100 = 3");
    assertThat(job.sql("SELECT * FROM winnow.db.t.indexes WHERE coverage < 1")).isEmpty();
    assertSameAnswers("t");

    job.sql(
        "CALL iceberg.system.rewrite_data_files(table => 'db.t', options => map('rewrite-all', 'true'))");
    job.sql("CALL iceberg.system.rewrite_manifests('db.t')");
    job.sql("CALL iceberg.system.expire_snapshots('db.t', TIMESTAMP '2200-01-01', 1)");
    assertThat(job.sql("SELECT * FROM winnow.db.t.files WHERE bucket IS NOT NULL")).isEmpty();
    assertCompacts("t");
    assertSameAnswers("t");
  }

  private void appendToATableWithAKey() {
    job.sql(
        "CREATE TABLE winnow.db.keyed TBLPROPERTIES (primary_key = 'id', bucket_count = 2, on_conflict = 'update', orientation = 'row,column') AS "
            + ROWS.formatted(0, 2000));
    job.sql("INSERT INTO iceberg.db.keyed " + ROWS.formatted(2000, 3000));
    assertThat(problems("keyed")).isNotEmpty().allMatch(text -> text.contains("Another engine"));
    job.sql("INSERT INTO iceberg.db.keyed " + ROWS.formatted(3, 4));
    assertThat(problems("keyed")).anyMatch(text -> text.contains("{3} is in 2 rows"));
    job.assertSameRows("SELECT * FROM {t} WHERE id = 3", "winnow.db.keyed", "iceberg.db.keyed");

    String keys = "WHERE id IN (3, 2003)";
    assertThatThrownBy(
            () ->
                job.sql(
                    "INSERT INTO winnow.db.keyed WITH (on_conflict = 'error') "
                        + ROWS.formatted(2003, 2004)))
        .hasMessageContaining("2003");
    job.sql("INSERT INTO winnow.db.keyed SELECT id, 0, -1, '', '', '' FROM range(3000) " + keys);
    assertThat(job.sql("SELECT amount FROM iceberg.db.keyed " + keys))
        .map(row -> row.getLong(0))
        .containsExactly(-1L, -1L);
    assertCompacts("keyed");
  }

  /** They have no field ids, and their partition's column is only in their folder's name. */
  private void importedFiles(String folder) {
    String rows =
        "SELECT id, CAST(id % 3 AS INT) AS part, string(id) AS s, timestamp_seconds(id) AS ts, array(named_struct('x', id)) AS l, map('k', array(id, NULL)) AS m FROM range(500)";
    job.spark().sql(rows).write().partitionBy("part").parquet(folder);
    job.sql(
        "CREATE TABLE winnow.db.imported PARTITIONED BY (part) TBLPROPERTIES (distribution_key = 'id', bucket_count = 2) AS "
            + rows
            + " LIMIT 0");
    job.sql("CALL iceberg.system.add_files('db.imported', '`parquet`.`" + folder + "`')");
    job.sql("ALTER TABLE winnow.db.imported RENAME COLUMN s TO renamed");
    job.sql("CREATE INDEX i ON winnow.db.imported USING sorted (renamed) INCLUDE (part)");
    String all = "SELECT id, part, renamed, ts, l, m FROM {t}";
    String expected = "(SELECT *, s AS renamed FROM (" + rows + "))";
    job.assertSameRows(all, "winnow.db.imported", expected);
    job.assertSameRows("SELECT part FROM {t} WHERE renamed = '8'", "winnow.db.imported", expected);

    job.sql("CALL winnow.system.compact('db.imported')");
    job.sql("CALL winnow.system.vacuum('db.imported', TIMESTAMP '2200-01-01')");
    job.assertSameRows(all, "winnow.db.imported", expected);
    assertThat(job.spark().read().parquet(folder).count()).isEqualTo(500);
  }

  private void otherFormatsAreRefused() {
    job.sql("CREATE TABLE winnow.db.orc (id BIGINT)");
    job.sql("ALTER TABLE iceberg.db.orc SET TBLPROPERTIES ('write.format.default' = 'orc')");
    job.sql("INSERT INTO iceberg.db.orc VALUES (1)");
    assertThatThrownBy(() -> job.sql("SELECT * FROM winnow.db.orc"))
        .hasMessageContainingAll(".orc", "ORC", "rewrite");

    job.sql("ALTER TABLE iceberg.db.orc UNSET TBLPROPERTIES ('write.format.default')");
    job.sql(
        "CALL iceberg.system.rewrite_data_files(table => 'db.orc', options => map('rewrite-all', 'true'))");
    job.assertSameRows("SELECT * FROM {t}", "winnow.db.orc", "range(1, 2)");
  }

  private void assertCompacts(String name) {
    List<Row> before = job.sql("SELECT *, _row_id FROM iceberg.db." + name + " ORDER BY id");
    job.sql("CALL winnow.system.compact('db." + name + "')");
    assertThat(job.sql("SELECT *, _row_id FROM winnow.db." + name + " ORDER BY id"))
        .isEqualTo(before);
    assertThat(job.sql("SELECT * FROM winnow.db." + name + ".files WHERE bucket IS NULL"))
        .isEmpty();
    assertThat(job.sql("SELECT * FROM winnow.db." + name + ".indexes WHERE coverage < 1"))
        .isEmpty();
    assertThat(problems(name)).isEmpty();
  }

  private void assertSameAnswers(String name) {
    QUERIES.forEach(query -> job.assertSameRows(query, "winnow.db." + name, "iceberg.db." + name));
  }

  private List<String> problems(String name) {
    return job.sql("CALL winnow.system.verify('db." + name + "')").stream()
        .map(Row::toString)
        .toList();
  }
}
