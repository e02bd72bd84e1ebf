package dev.winnow.benchmark;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Iceberg's own connector: bucket partitions, locally ordered, small row groups, bloom filters. */
record IcebergEngine(SparkSession spark, Path folder) implements Engine {
  private static final Pattern JOINS_OR_GROUPS =
      Pattern.compile("(?is)\\bJOIN\\b|\\bGROUP\\s+BY\\b|\\{(?!r})\\w+}.*\\{(?!r})\\w+}");

  private static final String DELETION_VECTORS =
      ", 'format-version' = '3', 'write.merge.mode' = 'merge-on-read'"
          + ", 'write.update.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read'";

  IcebergEngine(Path folder) {
    this(
        Sessions.create(
            folder,
            Map.of(
                "spark.sql.catalog.iceberg", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.iceberg.type", "hadoop",
                "spark.sql.catalog.iceberg.warehouse", folder.toString(),
                "spark.sql.sources.v2.bucketing.enabled", "true",
                "spark.sql.sources.v2.bucketing.pushPartValues.enabled", "true",
                "spark.sql.requireAllClusterKeysForCoPartition", "false"),
            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"),
        folder);
  }

  @Override
  public Path location(Table table) {
    return folder.resolve("db").resolve(table.name());
  }

  @Override
  public String definition(Table table) {
    // Iceberg's bucket transform takes one column.
    String partitioning =
        table.distributionKey().isEmpty()
            ? ""
            : "PARTITIONED BY (bucket(%d, %s))"
                .formatted(table.buckets(), table.distributionKey().get(0));
    String blooms =
        table.peerBloomColumns().stream()
            .map(column -> ", 'write.parquet.bloom-filter-enabled.column." + column + "' = 'true'")
            .collect(joining());
    return ("CREATE TABLE %s (%s) USING iceberg %s"
            + " TBLPROPERTIES ('write.parquet.row-group-size-bytes' = '%d'%s)")
        .formatted(
            reference(table),
            table.columns(),
            partitioning,
            8 << 20,
            blooms + (table.hasPrimaryKey() ? DELETION_VECTORS : ""));
  }

  @Override
  public void create(Table table) {
    spark.sql(definition(table));
    if (!table.order().isEmpty()) {
      spark.sql(
          "ALTER TABLE %s WRITE %s ORDERED BY %s"
              .formatted(
                  reference(table),
                  table.distributionKey().isEmpty() ? "" : "DISTRIBUTED BY PARTITION LOCALLY",
                  String.join(", ", table.order())));
    }
  }

  @Override
  public void append(Table table, Dataset<Row> batch) {
    batch.write().insertInto(reference(table));
  }

  @Override
  public void tuneFor(Query query) {
    spark
        .conf()
        .set(
            "spark.sql.iceberg.planning.preserve-data-grouping",
            JOINS_OR_GROUPS.matcher(query.text()).find());
  }

  @Override
  public String reference(Table table) {
    return "iceberg.db." + table.name();
  }
}
