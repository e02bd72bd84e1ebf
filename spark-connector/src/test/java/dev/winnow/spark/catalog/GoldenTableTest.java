package dev.winnow.spark.catalog;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.SharedCache;
import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A table that format version 1 wrote must open in every later release, so its archive is never
 * made again. Iceberg stores absolute paths; a file system of our own keeps them the same anywhere.
 */
class GoldenTableTest {
  private static final String TABLE = "winnow.`hdfs:/golden`";

  private static final String ROWS =
      """
      SELECT CAST(id AS INT) AS id, TIMESTAMP '2026-01-01 00:00:00Z' + make_dt_interval(0, 0, id) AS ts, CAST(id % 2 AS TINYINT) AS part,
        CAST('c' || id % 5 AS STRING) AS country, 'trace ' || sha1(string(id)) AS trace, IF(id = 9, double('NaN'), id / 4) AS score,
        CAST(id AS DECIMAL(30, 2)) AS amount, named_struct('tags', array(string(id), NULL), 'counts', map('k', id)) AS nested
      FROM range(600)
      """;

  /** How {@code golden/table-v1.zip} was made. */
  private static void create() {
    sql(
        "CREATE TABLE "
            + TABLE
            + " (id INT, ts TIMESTAMP NOT NULL, part TINYINT, country VARCHAR(4), trace STRING, score DOUBLE,"
            + " amount DECIMAL(30, 2), nested STRUCT<tags ARRAY<STRING>, counts MAP<STRING, BIGINT>>, INDEX by_trace trace TYPE bloom_filter)"
            + " PARTITIONED BY (part) TBLPROPERTIES (distribution_key = 'id', bucket_count = 2, clustering_key = 'id:desc', bitmap_columns = 'country', index_granularity = 32)");
    sql("INSERT INTO " + TABLE + " SELECT * FROM (" + ROWS + ") WHERE id < 400");
    sql("ALTER TABLE %s ALTER COLUMN id TYPE BIGINT", TABLE);
    sql("INSERT INTO " + TABLE + " SELECT * FROM (" + ROWS + ") WHERE id >= 400");
    sql("ALTER TABLE %s ADD COLUMN added STRING DEFAULT 'old'", TABLE);
    sql("CREATE INDEX by_words ON %s USING token (upper(trace))", TABLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstReleasesTableReadsLikeANewOne(boolean isArchived, @TempDir Path folder)
      throws IOException {
    if (isArchived) {
      unpack("table-v1.zip", folder);
    }
    SharedCache.clear();
    SharedSpark.withSettings(
        FolderFileSystem.settings("hdfs", folder),
        () -> {
          if (!isArchived) {
            create();
          }
          String expected =
              "(SELECT bigint(id) AS id, * EXCEPT (id), 'old' AS added FROM (" + ROWS + "))";
          for (String filter :
              List.of(
                  "true",
                  "id IN (7, 507)",
                  "country = 'c3' AND part = 1",
                  "score > 140",
                  "amount = 450",
                  "ts < '2026-01-01 00:30:00Z'")) {
            assertSameRows("SELECT * FROM {t} WHERE " + filter, TABLE, expected);
          }
          assertThat(sql("CALL winnow.system.verify('%s')", TABLE)).isEmpty();
          Object first =
              scalar("SELECT min_by(snapshot_id, committed_at) FROM %s.snapshots", TABLE);
          assertThat(scalar("SELECT count(*) FROM %s VERSION AS OF %s", TABLE, first))
              .isEqualTo(400L);
          assertThat(rowsRead("trace = \"trace \" || sha1(\"77\")")).isBetween(1L, 128L);
          assertThat(rowsRead("has_token(upper(trace), upper(sha1(\"477\")))")).isBetween(1L, 128L);
          assertThat(Tables.rows("DESCRIBE %s", TABLE))
              .contains("[country,varchar(4),null]", "[part,tinyint,null]");

          sql("INSERT INTO %s (id, ts) VALUES (7, current_timestamp())", TABLE);
          assertThat(scalar("SELECT count(*) FROM %s WHERE id = 7", TABLE)).isEqualTo(2L);
        });
  }

  /** How {@code golden/keyed-v1.zip} was made. */
  private static void createKeyed() {
    sql(
        "CREATE TABLE %s (id INT, name STRING, seq INT, score INT, PRIMARY KEY (name, id)) TBLPROPERTIES (sequence_column = 'seq', tombstone_retention = '36500 days', bucket_count = 2, clustering_key = 'score', index_granularity = 32)",
        TABLE);
    sql("INSERT INTO %s SELECT id %% 500, 'n', id DIV 500, id * 7 %% 500 FROM range(600)", TABLE);
    sql("INSERT INTO %s WITH (delete_when = 'id < 10') SELECT id, 'n', 5, 0 FROM range(20)", TABLE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstReleasesKeysAndTombstonesStillCount(boolean isArchived, @TempDir Path folder)
      throws IOException {
    if (isArchived) {
      unpack("keyed-v1.zip", folder);
    }
    SharedCache.clear();
    SharedSpark.withSettings(
        FolderFileSystem.settings("hdfs", folder),
        () -> {
          if (!isArchived) {
            createKeyed();
          }
          assertThat(rowsRead("id = 333 AND name = \"n\"")).isBetween(1L, 32L);
          sql("INSERT INTO %s SELECT id, 'n', 4, -1 FROM range(30)", TABLE);
          assertThat(Tables.rows("SELECT count(*), min(id), count_if(score = -1) FROM %s", TABLE))
              .isEqualTo("[490,10,10]");
        });
  }

  private static long rowsRead(String filter) {
    List<Row> steps =
        sql("CALL winnow.system.profile('SELECT score FROM %s WHERE %s')", TABLE, filter);
    return steps.get(steps.size() - 1).getAs("rows");
  }

  private static void unpack(String name, Path folder) throws IOException {
    try (ZipInputStream archive =
        new ZipInputStream(GoldenTableTest.class.getResourceAsStream("/golden/" + name))) {
      for (ZipEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(archive, file);
      }
    }
  }
}
