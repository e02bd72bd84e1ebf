package dev.winnow.benchmark;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Spark's own Parquet tables: bucketed and sorted, with one file a bucket a load. */
record ParquetEngine(SparkSession spark, Path folder) implements Engine {

  ParquetEngine(Path folder) {
    this(Sessions.create(folder, Map.of()), folder);
  }

  /** Small row groups and pages, and bloom filters, for whatever the session writes next. */
  static void tuneFiles(SparkSession spark, Table table) {
    spark.conf().set("spark.sql.parquet.compression.codec", "zstd");
    spark.conf().set("parquet.block.size", 16L << 20);
    spark.conf().set("parquet.page.row.count.limit", 4096);
    List<String> blooms = table.peerBloomColumns();
    Stream.concat(Stream.of(StructType.fromDDL(table.columns()).fieldNames()), blooms.stream())
        .forEach(c -> spark.conf().set("parquet.bloom.filter.enabled#" + c, blooms.contains(c)));
  }

  /** Gives each file its own range of the clustering key. */
  static Dataset<Row> inRanges(Table table, Dataset<Row> batch) {
    Column[] order = table.orderColumns();
    if (order.length == 0) {
      return batch;
    }
    return (table.distributionKey().isEmpty()
            ? batch.repartitionByRange(order)
            : batch.repartitionByRange(table.buckets(), order))
        .sortWithinPartitions(order);
  }

  @Override
  public Path location(Table table) {
    return folder.resolve(table.name());
  }

  @Override
  public String definition(Table table) {
    String buckets = "";
    if (!table.distributionKey().isEmpty()) {
      List<String> order = table.columnsOf("clustering_key");
      buckets =
          "CLUSTERED BY (%s) %s INTO %d BUCKETS"
              .formatted(
                  String.join(", ", table.distributionKey()),
                  order.isEmpty() ? "" : "SORTED BY (" + String.join(", ", order) + ")",
                  table.buckets());
    }
    return "CREATE TABLE %s (%s) USING parquet %s LOCATION '%s'"
        .formatted(reference(table), table.columns(), buckets, location(table));
  }

  @Override
  public void attach(Table table) {
    create(table);
  }

  @Override
  public void append(Table table, Dataset<Row> batch) {
    tuneFiles(spark, table);
    Column[] key = table.distributionKey().stream().map(functions::col).toArray(Column[]::new);
    (key.length == 0 ? inRanges(table, batch) : batch.repartition(table.buckets(), key))
        .write()
        .insertInto(reference(table));
  }

  @Override
  public String reference(Table table) {
    return "default." + table.name();
  }
}
