package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example of the Java API in a JVM that has only the jars which the manual lists. */
class JavaApiIT {
  private static final String LIBRARIES =
      "(slf4j-api|hadoop-client-api|parquet-format-structures|zstd-jni)-[0-9.-]+\\.jar";
  private static final Path EXAMPLE =
      Path.of("../examples/src/main/java/dev/winnow/examples/ReadUsers.java");

  @TempDir Path folder;

  @Test
  void theExampleReadsEveryOrientationWithNoSpark() throws Exception {
    List<String> orientations = List.of("column", "row", "row,column");
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.extensions", "dev.winnow.spark.WinnowExtensions")
            .config("spark.sql.catalog.winnow", "dev.winnow.spark.WinnowCatalog")
            .config("spark.sql.catalog.winnow.warehouse", folder.resolve("warehouse").toString())
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .create();
    for (String orientation : orientations) {
      // Only Spark can compute the generated column and the index, so a reader does without them.
      String table = "winnow.`" + folder.resolve(orientation) + "`";
      spark.sql(
          """
          CREATE TABLE %s (id BIGINT PRIMARY KEY, name STRING, country STRING,
            region STRING GENERATED ALWAYS AS (lower(country)), INDEX folded upper(name) TYPE bloom_filter)
          TBLPROPERTIES (bucket_count = 2, orientation = '%s')"""
              .formatted(table, orientation));
      spark.sql(
          "INSERT INTO "
              + table
              + " SELECT id, concat('user ', id), if(id % 7 = 3, 'NZ', 'JP') FROM range(5000)");
    }
    spark.stop();
    String jars =
        Stream.concat(
                Stream.of(Bundle.JAR.toString()),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> new File(entry).getName().matches(LIBRARIES)))
            .collect(Collectors.joining(File.pathSeparator));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    for (String orientation : orientations) {
      Process example =
          new ProcessBuilder(
                  java,
                  "-cp",
                  jars,
                  EXAMPLE.toString(),
                  folder.resolve(orientation).toString(),
                  "4242")
              .redirectErrorStream(true)
              .start();
      assertThat(new String(example.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
          .as(orientation)
          .contains("User 4242 is user 4242", "{id=3, name=user 3}")
          .doesNotContain("id=10");
      assertThat(example.waitFor()).isZero();
    }
  }
}
