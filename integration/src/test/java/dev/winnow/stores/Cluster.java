package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.reader.Estimates;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/**
 * What the tests of stores share: HDFS, an S3 server behind a proxy, and Spark with two executor
 * processes that get the bundle as they do from {@code --jars}. It all stops after the last test.
 */
final class Cluster implements AutoCloseable {
  /** Where a warehouse is. Its catalog has its name. */
  enum Store {
    DISK,
    HDFS,
    S3
  }

  /** Hands the one cluster to each test that takes it as a parameter. */
  static final class Shared extends TypeBasedParameterResolver<Cluster> {
    @Override
    public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .getOrComputeIfAbsent(Cluster.class);
    }
  }

  final Path folder = Files.createTempDirectory("stores");
  final S3Server server = new S3Server(folder.resolve("s3"));
  final S3Proxy proxy = new S3Proxy(server.port());
  private final MiniDFSCluster hdfs = startHdfs();
  private SparkSession spark;

  Cluster() throws IOException, InterruptedException {}

  private MiniDFSCluster startHdfs() throws IOException {
    Configuration settings = new Configuration();
    settings.set("dfs.namenode.rpc-bind-host", S3Server.HOST);
    settings.set("dfs.namenode.http-bind-host", S3Server.HOST);
    settings.set("dfs.datanode.hostname", S3Server.HOST);
    // Small enough for data files to span several.
    settings.set("dfs.blocksize", "1m");
    return new MiniDFSCluster.Builder(settings, folder.resolve("hdfs").toFile()).build();
  }

  String root(Store store) {
    return switch (store) {
      case DISK -> folder.resolve("disk").toString();
      case HDFS -> "hdfs://" + S3Server.HOST + ":" + hdfs.getNameNodePort();
      case S3 -> S3Server.BUCKET;
    };
  }

  /** A new session, which alone has the key to S3, in the namespace db of a store's catalog. */
  SparkSession session(Store store) {
    SparkSession session = sessionWithoutKey();
    S3Server.CREDENTIALS.forEach(session.conf()::set);
    session.sql("CREATE NAMESPACE IF NOT EXISTS " + catalog(store) + ".db");
    session.sql("USE " + catalog(store) + ".db");
    return session;
  }

  SparkSession sessionWithoutKey() {
    if (spark == null) {
      spark = startSpark();
    }
    SparkSession session = spark.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  static String catalog(Store store) {
    return store.name().toLowerCase(Locale.ROOT);
  }

  private SparkSession startSpark() {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local-cluster[2,1,1024]")
            .config("spark.jars", System.getProperty("winnow.bundle"))
            .config("spark.executor.extraClassPath", s3Jars())
            .config(
                "spark.executor.extraJavaOptions",
                "-Daws.disableEc2Metadata=true -XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .config("spark.driver.host", S3Server.HOST)
            .config("spark.ui.enabled", false)
            .config("spark.locality.wait", 0)
            .config("spark.eventLog.enabled", true)
            .config("spark.eventLog.compress", false)
            .config("spark.eventLog.dir", folder.toString())
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.warehouse.dir", folder.resolve("spark").toString())
            .config("spark.sql.extensions", "dev.winnow.spark.WinnowExtensions");
    S3Server.settings(proxy.port())
        .forEach((name, value) -> builder.config("spark.hadoop." + name, value));
    for (Store store : Store.values()) {
      builder.config("spark.sql.catalog." + catalog(store), "dev.winnow.spark.WinnowCatalog");
      builder.config(
          "spark.sql.catalog." + catalog(store) + ".warehouse", root(store) + "/warehouse");
    }
    return builder.create();
  }

  private static String s3Jars() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(jar -> jar.matches(".*(hadoop-aws|software.amazon).*"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Hadoop's settings for a process that is not Spark. */
  Map<String, String> directSettings() {
    Map<String, String> settings = new HashMap<>(S3Server.settings(server.port()));
    settings.putAll(S3Server.CREDENTIALS);
    // HDFS's client sleeps this long, 400 ms by default, when it closes a file a moment too early.
    settings.put("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "5");
    settings.put("dfs.client.block.write.locateFollowingBlock.retries", "13");
    return settings;
  }

  FileStore files(String location) {
    return FileStore.of(Storage.withSettings(directSettings()), location);
  }

  /** The locations of the files at any depth. */
  List<String> filesUnder(String location) {
    return files(location).list(location).stream()
        .flatMap(
            entry ->
                entry.isFolder()
                    ? filesUnder(location + "/" + entry.name()).stream()
                    : Stream.of(location + "/" + entry.name()))
        .toList();
  }

  /** The executors' folders, with their logs. */
  Path executorFolders() {
    return Path.of(System.getenv("SPARK_HOME"), "work", spark.sparkContext().applicationId());
  }

  /** Runs work during which the driver reads no remote table by itself, however small. */
  static void inTasks(Runnable work) {
    System.setProperty(Estimates.REMOTE_PAGES_PROPERTY, "0");
    try {
      work.run();
    } finally {
      System.clearProperty(Estimates.REMOTE_PAGES_PROPERTY);
    }
  }

  /** Ends the executors that this process has started, with no warning. Spark starts new ones. */
  static void killExecutors() {
    List<ProcessHandle> executors =
        ProcessHandle.current()
            .children()
            .filter(child -> child.info().command().orElse("").endsWith("java"))
            .toList();
    assertThat(executors).isNotEmpty();
    executors.forEach(ProcessHandle::destroyForcibly);
    executors.forEach(executor -> executor.onExit().join());
  }

  @Override
  public void close() throws IOException {
    try (server;
        proxy;
        hdfs) {
      if (spark != null) {
        Path work = executorFolders();
        spark.stop();
        FileUtils.deleteQuietly(work.toFile());
      }
    } finally {
      FileUtils.deleteQuietly(folder.toFile());
    }
  }
}
