package dev.winnow.spark.limits;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.DataTypes;

/** Tables that are large in one direction each. */
final class SizeLimits {
  static {
    SharedSpark.spark()
        .udf()
        .register("noise", (UDF2<Long, Integer, byte[]>) SizeLimits::noise, DataTypes.BinaryType);
  }

  private SizeLimits() {}

  static void manyColumns() {
    String table = SharedSpark.freshTable();
    int rows = LimitsJob.IS_FULL ? 50_000 : 500;
    String columns =
        IntStream.range(1, 2000)
            .mapToObj(i -> (i % 4 == 0 ? "string(id %% %d) c%1$d" : "id + %d c%1$d").formatted(i))
            .collect(Collectors.joining(", "));
    sql(
        "CREATE TABLE %s TBLPROPERTIES (primary_key = 'id', bucket_count = 4) AS SELECT id, %s FROM range(%d)",
        table, columns, rows);
    Row row = sql("SELECT * FROM %s WHERE c1999 = 2099", table).get(0);
    assertThat(List.of(row.size(), row.get(1), row.get(1996))).containsExactly(2000, 101L, "100");
    if (LimitsJob.IS_FULL) {
      sql("UPDATE %s SET c1 = -1 WHERE id %% 10 = 0", table);
      call("compact", table);
      assertThat(scalar("SELECT count(*) FROM %s WHERE c1 = -1", table)).isEqualTo(rows / 10L);
      sql("SELECT * FROM %s LIMIT 1", table);
      SharedSpark.spark().table(table).write().format("noop").mode("append").save();
      assertThat(call("verify", table)).isEmpty();
    }
  }

  /** The values are hardly compressible, and lie among small ones. */
  static void hugeValues() {
    String table = SharedSpark.freshTable();

    String rows =
        "SELECT id, noise(id, IF(id %% %d = 1, 100000000, 10)) AS v FROM range(0, 12, 1, 1)"
            .formatted(LimitsJob.IS_FULL ? 4 : 12);
    sql("CREATE TABLE %s TBLPROPERTIES (primary_key = 'id', bucket_count = 2) AS %s", table, rows);
    String digest = "SELECT sum(length(v)), sum(crc32(v)) FROM %s";
    List<Row> expected = sql(digest, "(" + rows + ")");
    int tooLong = (int) (Runtime.getRuntime().maxMemory() / 6);
    assertThatThrownBy(
            () -> sql("INSERT INTO %s SELECT -1, noise(id, %d) FROM range(1)", table, tooLong))
        .hasMessageContaining("a sixth of the executor's heap");
    assertThat(sql(digest, table)).isEqualTo(expected);
    if (LimitsJob.IS_FULL) {
      sql("ALTER TABLE %s SET TBLPROPERTIES (bucket_count = 1)", table);
      call("compact", table);
      assertThat(sql(digest, table)).isEqualTo(expected);
    }
  }

  /**
   * One granule has sixty million n-grams, and too many distinct ones for a small table of repeats.
   */
  static void hugeIndexedText() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE %s (id BIGINT, text STRING, INDEX i text TYPE ngram)", table);
    sql(
        "INSERT INTO %s SELECT id, IF(id = 1, base64(noise(id, 45000000)), '<>>') FROM range(3)",
        table);
    assertThat(scalar("SELECT id FROM %s WHERE text LIKE '%%abc%%'", table)).isEqualTo(1L);
  }

  private static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static void manyPartitions() {
    String table = SharedSpark.freshTable();
    long partitions = LimitsJob.IS_FULL ? 10_000 : 200;
    sql(
        "CREATE TABLE %s PARTITIONED BY (p) AS SELECT id, id %% %d AS p, string(id) AS s FROM range(%d)",
        table, partitions, 100 * partitions);
    assertThat(scalar("SELECT count(*) FROM %s.files", table)).isEqualTo(partitions);
    assertThat(scalar("SELECT count(*) FROM %s WHERE s LIKE '%%7'", table))
        .isEqualTo(10 * partitions);
    assertThat(scalar("SELECT max(s) FROM %s WHERE p = 5 AND id < 9", table)).isEqualTo("5");
  }

  /** The table, the source and the changed rows are each larger than the heap. */
  static void loadAndMergeLargerThanTheHeap() {
    String table = SharedSpark.freshTable();
    long rows = Runtime.getRuntime().maxMemory() * 11 / 10 / 640;
    String source = "SELECT id, repeat(sha2(string(id + %d), 256), 10) AS text FROM range(%d, %d)";
    sql(
        "CREATE TABLE %s TBLPROPERTIES (distribution_key = 'id', bucket_count = 2) AS %s",
        table, source.formatted(0, 0, rows));
    sql(
        "MERGE INTO %s t USING (%s) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        table, source.formatted(1, 1000, rows + 1000));
    assertThat(
            scalar(
                "SELECT count(*) FROM %s WHERE substr(text, 577) = sha2(string(id + IF(id < 1000, 0, 1)), 256)",
                table))
        .isEqualTo(rows + 1000);
    assertThat(scalar("SELECT count(*) FROM " + table)).isEqualTo(rows + 1000);
  }
}
