package dev.winnow.examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** Gives an example a Spark session with the namespace {@code winnow.db}, and a scratch folder. */
final class LocalSpark {
  private LocalSpark() {}

  static void run(BiConsumer<SparkSession, Path> example) throws IOException {
    Path folder = Files.createTempDirectory("winnow-example");
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.warehouse.dir", folder.resolve("parquet").toString())
            // These three settings are all that Winnow needs.
            .config("spark.sql.extensions", "dev.winnow.spark.WinnowExtensions")
            .config("spark.sql.catalog.winnow", "dev.winnow.spark.WinnowCatalog")
            .config("spark.sql.catalog.winnow.warehouse", folder.resolve("winnow").toString())
            .getOrCreate()) {
      spark.sql("CREATE NAMESPACE winnow.db");
      example.accept(spark, folder);
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }
}
