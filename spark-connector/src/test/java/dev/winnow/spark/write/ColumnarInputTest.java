package dev.winnow.spark.write;

import static dev.winnow.spark.SharedSpark.assertSameRows;
import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.vector.StructVector;
import dev.winnow.spark.catalyst.write.InputQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A load that only copies a scan's columns takes them as columns. */
class ColumnarInputTest {
  private static final List<String> VALUES =
      List.of(
          "id % 2 = 0",
          "CAST(id % 256 - 128 AS TINYINT)",
          "CAST(-id AS SMALLINT)",
          "CAST(id % 9 AS INT)",
          "xxhash64(id)",
          "CAST(element_at(array('NaN', '-0.0', '1.5'), CAST(id % 3 AS INT) + 1) AS FLOAT)",
          "id / -7D",
          "CAST(id / -100 AS DECIMAL(9,2))",
          "CAST(id % 5 * 1e12 AS DECIMAL(18,3))",
          "CAST(id * -1e20 AS DECIMAL(38,5))",
          "date_add(DATE '1969-12-01', CAST(id AS INT))",
          "timestamp_millis(id * 1001)",
          "CAST(timestamp_seconds(id) AS TIMESTAMP_NTZ)",
          "make_ym_interval(0, CAST(id AS INT))",
          "repeat('é', CAST(id % 4 AS INT))",
          "md5(string(id))",
          "unhex(hex(id))",
          "named_struct('a', nullif(id % 3, 0), 'b', IF(id % 4 = 0, NULL, named_struct('c', string(id))))",
          "slice(array(array(string(id), NULL), NULL, array()), 1, CAST(id % 4 AS INT))",
          "IF(id % 3 = 0, map(), map('k', named_struct('x', array(id)), string(id), NULL))");

  private static Dataset<Row> everyType() {
    List<String> columns = new ArrayList<>(List.of("id"));
    for (int i = 0; i < VALUES.size(); i++) {
      columns.add(
          "IF(pmod(hash(id, %1$d), 6) = 0, NULL, %2$s) AS c%1$d".formatted(i, VALUES.get(i)));
    }
    columns.add("CAST(id % 2 AS INT) AS part");
    return spark().range(0, 3000, 1, 2).selectExpr(columns.toArray(String[]::new));
  }

  private static boolean comesAsColumns(Dataset<Row> query) {
    return new InputQuery(query).run(rows -> false, columns -> true);
  }

  @ParameterizedTest
  @CsvSource({"parquet, false", "parquet, true", "orc, false", "winnow, false"})
  void everyTypeArrivesWholeFromAnyReader(String format, String isOffHeap) {
    String source = freshPath().toString();
    everyType().write().format(format).partitionBy("part").save(source);
    String table = freshTable();

    withSettings(
        Map.of(
            "spark.sql.columnVector.offheap.enabled",
            isOffHeap,
            "spark.sql.parquet.columnarReaderBatchSize",
            "333"),
        () -> {
          Dataset<Row> scan = spark().read().format(format).load(source);
          // Winnow reads so few rows on the driver unless they are for tasks.
          assertThat(comesAsColumns(scan)).isEqualTo(!format.equals("winnow"));
          scan.write().format("winnow").option("distribution_key", "c3").saveAsTable(table);
        });

    assertSameRows(format, spark().table(table), everyType());
  }

  @Test
  void onlyAScanWithItsColumnsInPlaceComesAsColumns() {
    String source = freshPath().toString();
    spark().range(100).selectExpr("id AS a", "-id AS b").write().parquet(source);
    Dataset<Row> scan = spark().read().parquet(source);

    assertThat(comesAsColumns(scan.toDF("x", "y"))).isTrue();
    assertThat(comesAsColumns(scan.selectExpr("b AS a", "a AS b"))).isFalse();
    assertThat(comesAsColumns(scan.selectExpr("a", "b + 1"))).isFalse();
    assertThat(comesAsColumns(scan.where("a > 5"))).isFalse();
  }

  @Test
  void aLargeWinnowTableIsCopiedAsColumns() {
    String source = freshTable();
    String copy = freshTable();
    sql(
        "CREATE TABLE %s USING winnow AS SELECT id, nullif(string(id %% 7), '3') AS s, array(id) AS a FROM range(40000)",
        source);

    sql("CREATE TABLE %s USING winnow AS SELECT * FROM %s", copy, source);

    assertThat(comesAsColumns(spark().table(source))).isTrue();
    assertSameRows("SELECT * FROM {t}", copy, source);
  }

  @Test
  void variantsAndWhatSomeFilesLackArriveWhole() {
    String source = freshPath().toString();
    Dataset<Long> ids = spark().range(500);
    ids.selectExpr("id", "named_struct('a', id) s").write().parquet(source);
    ids.selectExpr(
            "id",
            "named_struct('a', id, 'b', array(string(id))) s",
            "map(id, 'x') m",
            "parse_json(IF(id % 3 = 0, NULL, string(id))) v")
        .write()
        .mode("append")
        .parquet(source);
    String table = freshTable();

    withSettings(
        Map.of("spark.sql.variant.pushVariantIntoScan", "false"),
        () -> {
          Dataset<Row> scan = spark().read().option("mergeSchema", true).parquet(source);
          assertThat(comesAsColumns(scan)).isTrue();
          scan.write().format("winnow").saveAsTable(table);

          String[] shown = {"id", "s", "m", "to_json(v)"};
          assertSameRows("files", spark().table(table).selectExpr(shown), scan.selectExpr(shown));
        });
  }

  @Test
  void eachOfSparksBatchesIsFreedOnceItIsCopied() {
    StructType type = StructType.fromDDL("n BIGINT");
    List<Long> freed = new ArrayList<>();
    List<ColumnarBatch> input = new ArrayList<>();
    for (long value : List.of(7L, 8L)) {
      OnHeapColumnVector[] columns = OnHeapColumnVector.allocateColumns(1, type);
      columns[0].putLong(0, value);
      // Like Arrow's, this batch holds its memory until its consumer frees it.
      input.add(
          new ColumnarBatch(columns, 1) {
            @Override
            public void closeIfFreeable() {
              close();
              freed.add(value);
            }
          });
    }
    Schema schema = new Schema(Types.NestedField.optional(1, "n", Types.LongType.get()));
    List<StructVector> batches = new ArrayList<>();

    new ColumnBatches(input.iterator(), type, schema, 1000).forEachRemaining(batches::add);

    assertThat(batches.get(0).fields().get(0).value(1).asLong()).isEqualTo(8);
    assertThat(freed).containsExactly(7L, 8L);
  }

  @Test
  void largeValuesEndABatchWithinOneOfSparks() {
    StructType type = StructType.fromDDL("n BIGINT, text STRING");
    OnHeapColumnVector[] columns = OnHeapColumnVector.allocateColumns(10, type);
    for (int row = 0; row < 10; row++) {
      columns[0].putLong(row, row);
      columns[1].putByteArray(row, new byte[row < 6 ? 1 : 600]);
    }
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "n", Types.LongType.get()),
            Types.NestedField.optional(2, "text", Types.StringType.get()));
    List<StructVector> batches = new ArrayList<>();

    new ColumnBatches(List.of(new ColumnarBatch(columns, 10)).iterator(), type, schema, 1000)
        .forEachRemaining(batches::add);

    assertThat(batches).extracting(StructVector::size).containsExactly(8, 2);
    assertThat(batches.get(1).fields().get(0).value(0).asLong()).isEqualTo(8);
  }
}
