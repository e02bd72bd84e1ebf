package dev.winnow.bundle;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.deploy.SparkSubmit;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs in a JVM of their own, where the bundle is in Spark's child class loader. */
class BundleIT {
  private static final String WINNOW_EXTENSIONS = "dev.winnow.spark.WinnowExtensions";
  private static final List<String> CLASS_PATH =
      Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator));

  @TempDir Path folder;

  @Test
  void bundleIsTheOnlyJarThatAJobNeeds() throws Exception {
    submit(AloneJob.class, List.of(), WINNOW_EXTENSIONS);
  }

  @Test
  void bundleWorksBesideIcebergAndDelta() throws Exception {
    submit(
        BesidePeersJob.class,
        CLASS_PATH.stream().filter(BundleIT::isPeer).toList(),
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
            + WINNOW_EXTENSIONS
            + ",io.delta.sql.DeltaSparkSessionExtension");
  }

  @Test
  void whatIcebergWritesIsReadAndCompacted() throws Exception {
    submit(
        IcebergWritesJob.class,
        CLASS_PATH.stream().filter(entry -> fileName(entry).startsWith("iceberg-")).toList(),
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions," + WINNOW_EXTENSIONS);
  }

  /** The executors are processes too, so whatever a task needs must be serializable and shipped. */
  @Test
  @EnabledIfEnvironmentVariable(named = "SPARK_HOME", matches = ".+")
  void pySparkWritesAndReadsOnAClusterOfProcesses() throws Exception {
    Bundle.assertFinishes(
        List.of(
            Path.of(System.getenv("SPARK_HOME"), "bin", "spark-submit").toString(),
            "--master",
            "local-cluster[2,1,1024]",
            "--jars",
            Bundle.JAR.toString(),
            Path.of("src/test/python/job.py").toAbsolutePath().toString(),
            folder.toString()),
        folder);
  }

  private void submit(Class<?> job, List<String> otherJars, String extensions) throws Exception {
    List<String> jars = new ArrayList<>(otherJars);
    jars.add(Bundle.JAR.toString());
    List<String> sparkAndJobs =
        CLASS_PATH.stream()
            .filter(entry -> !isPeer(entry) && !fileName(entry).startsWith("winnow-spark"))
            .toList();

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(Arrays.asList(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(List.of("-Xmx2g", "-cp", String.join(File.pathSeparator, sparkAndJobs)));
    command.addAll(List.of(SparkSubmit.class.getName(), "--master", "local[2]"));
    command.addAll(List.of("--jars", String.join(",", jars)));
    for (String setting :
        List.of(
            "spark.ui.enabled=false",
            // Kryo cannot copy records, and all other tests have Java's serializer.
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.sql.shuffle.partitions=3",
            "spark.sql.extensions=" + extensions,
            "spark.sql.catalog.winnow=dev.winnow.spark.WinnowCatalog",
            "spark.sql.catalog.winnow.warehouse=" + folder.resolve("warehouse"))) {
      command.addAll(List.of("--conf", setting));
    }
    command.addAll(List.of("--class", job.getName(), "spark-internal", folder.toString()));
    Bundle.assertFinishes(command, folder);
  }

  private static boolean isPeer(String entry) {
    return fileName(entry).matches("(iceberg|delta|unitycatalog)-.*\\.jar");
  }

  private static String fileName(String entry) {
    return new File(entry).getName();
  }
}
