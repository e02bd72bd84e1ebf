package dev.winnow.benchmark;

import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Generates each batch once, as plain Parquet, so that a load's time leaves out the generator. */
record Source(Path folder) {
  private static final String TPCH = "tpch";
  private static final double LINE_ITEMS_AT_SCALE_ONE = 6_000_000;
  private static final int TPCH_PARTS = 4;

  Dataset<Row> batch(SparkSession spark, Table table, int batch) {
    String recipe = table.columns() + table.generate() + table.batches();
    Path files = folder.resolve("%s-%08x-%d".formatted(table.name(), recipe.hashCode(), batch));
    if (!Files.exists(files.resolve("_SUCCESS"))) {
      StructType schema = StructType.fromDDL(table.columns());
      (table.generate().equals(TPCH)
              ? tpch(spark, table, batch)
              : query(spark, table, batch, table.batches()))
          .toDF(schema.fieldNames())
          .write()
          .mode("overwrite")
          .option("compression", "snappy")
          .parquet("file:" + files);
    }
    return spark.read().parquet("file:" + files);
  }

  /** One of so many parts of a table that SQL generates. */
  static Dataset<Row> query(SparkSession spark, Table table, int batch, int batches) {
    return spark.sql(
        table
            .generate()
            .replace("{lo}", Long.toString(table.rows() * batch / batches))
            .replace("{hi}", Long.toString(table.rows() * (batch + 1) / batches))
            .replace("{rows}", Long.toString(table.rows())));
  }

  private static Dataset<Row> tpch(SparkSession spark, Table table, int batch) {
    String name = table.name();
    double scale = table.rows() / LINE_ITEMS_AT_SCALE_ONE;
    int parts = TPCH_PARTS * table.batches();
    FlatMapFunction<Long, String> lines =
        part ->
            StreamSupport.stream(
                    TpchTable.getTable(name)
                        .createGenerator(scale, part.intValue() + 1, parts)
                        .spliterator(),
                    false)
                .map(TpchEntity::toLine)
                .iterator();
    return spark
        .read()
        .schema(table.columns())
        .option("sep", "|")
        .csv(
            spark
                .range(batch * (long) TPCH_PARTS, (batch + 1L) * TPCH_PARTS)
                .flatMap(lines, Encoders.STRING()));
  }
}
