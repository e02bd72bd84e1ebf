package dev.winnow.benchmark;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** Delta Lake, range-partitioned and sorted on the clustering key, in tuned Parquet files. */
record DeltaEngine(SparkSession spark, Path folder) implements Engine {

  DeltaEngine(Path folder) {
    this(
        Sessions.create(
            folder,
            Map.of(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                // The default of 50 tasks to read the log is meant for a cluster.
                "spark.databricks.delta.snapshotPartitions",
                "2"),
            "io.delta.sql.DeltaSparkSessionExtension"),
        folder);
  }

  @Override
  public Path location(Table table) {
    return folder.resolve(table.name());
  }

  @Override
  public String definition(Table table) {
    return "CREATE TABLE %s (%s) USING delta%s"
        .formatted(
            reference(table),
            table.columns(),
            table.hasPrimaryKey() ? " TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')" : "");
  }

  @Override
  public void append(Table table, Dataset<Row> batch) {
    ParquetEngine.tuneFiles(spark, table);
    ParquetEngine.inRanges(table, batch)
        .write()
        .format("delta")
        .mode("append")
        .save(location(table).toString());
  }

  @Override
  public void forget(Table table) {
    DeltaLog.clearCache();
  }

  @Override
  public String reference(Table table) {
    return "delta.`" + location(table) + "`";
  }
}
