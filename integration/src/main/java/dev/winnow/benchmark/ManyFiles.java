package dev.winnow.benchmark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/**
 * Times a key lookup in a table of very many files, which Winnow and Iceberg's own connector plan
 * from the same manifests. The keys that are looked up lie in real files. All other files are only
 * entries in the manifests, each with a range of keys of its own, and no query opens them.
 */
final class ManyFiles {
  private static final int BUCKETS = 16;
  private static final long REAL_ROWS = 100_000;
  private static final long ROWS_A_FILE = 1_000_000;
  private static final int FILES_A_COMMIT = 5000;
  private static final int MEASURES = 8;
  private static final Query LOOKUP =
      new Query("query", "SELECT * FROM {many} WHERE id = {r} % " + REAL_ROWS, false);

  private static final Table TABLE = table();

  private final Path warehouse;
  private final Engine winnow;
  private final Map<String, Engine> engines = new LinkedHashMap<>();
  private final Race race;
  private int files;

  ManyFiles(Path folder, Random random) {
    warehouse = folder.resolve("files-" + UUID.randomUUID());
    winnow = start("winnow", warehouse);
    engines.put("winnow", winnow);
    engines.put("iceberg", start("iceberg", warehouse));
    race = new Race(engines, List.of(TABLE), random);
  }

  /** Takes an engine's name, the warehouse and a query, to time as the first of this JVM. */
  public static void main(String[] arguments) {
    FirstQuery.runAndExit(start(arguments[0], Path.of(arguments[1])), List.of(TABLE), arguments[2]);
  }

  private static Table table() {
    List<String> measures = IntStream.range(0, MEASURES).mapToObj(i -> "m" + i).toList();
    return new Table(
        "many",
        measures.stream()
            .map(name -> name + " BIGINT")
            .collect(joining(", ", "id BIGINT, ", ", note STRING")),
        measures.stream()
            .map(name -> "xxhash64(id, '" + name + "')")
            .collect(joining(", ", "SELECT id, ", ", hex(id) FROM range({lo}, {hi})")),
        REAL_ROWS,
        1,
        Map.of("primary_key", "id", "bucket_count", "" + BUCKETS, "auto_compact", "false"));
  }

  private static Engine start(String name, Path warehouse) {
    if (name.equals("winnow")) {
      return new WinnowEngine(warehouse, WinnowEngine.Access.CATALOG, false);
    }
    Engine iceberg = new IcebergEngine(warehouse);
    iceberg.spark().conf().set("spark.sql.catalog.iceberg.io.manifest.cache-enabled", true);
    return iceberg;
  }

  void time(int count, int warmup, int runs, PrintWriter out)
      throws IOException, InterruptedException {
    SparkSession.setActiveSession(winnow.spark());
    winnow.create(TABLE);
    winnow.append(TABLE, Source.query(winnow.spark(), TABLE, 0, 1));
    // Whoever goes first would otherwise load Spark's classes for both.
    plan();
    for (files = BUCKETS; files < count; ) {
      addEntries(Math.min(FILES_A_COMMIT, count - files));
    }
    Report report = new Report(out, List.copyOf(engines.keySet()));
    report.header("%,d files, ms".formatted(files));
    report.row("first query of a JVM", inNewJvms());
    report.row("first plan", planAnew());
    for (int left = warmup; left > 0; left--) {
      race.lap(LOOKUP);
    }
    report.row("plan", Race.median(this::plan, runs));
    report.row("plan after a commit", Race.median(this::planAfterACommit, runs));
    report.row("plan and run", race.median(LOOKUP, runs));
    System.gc();
    Runtime heap = Runtime.getRuntime();
    out.printf(
        "%nBoth gave the same answers, with %d of %d MB of heap in use.%n",
        (heap.totalMemory() - heap.freeMemory()) >> 20, heap.maxMemory() >> 20);
  }

  private Map<String, Double> inNewJvms() throws IOException, InterruptedException {
    String text = race.withFreshConstant(LOOKUP);
    Map<String, Double> times = new HashMap<>();
    for (String name : engines.keySet()) {
      times.put(name, FirstQuery.inNewJvm(ManyFiles.class, name, warehouse.toString(), text));
    }
    return times;
  }

  private Map<String, Double> planAfterACommit() {
    addEntries(BUCKETS);
    return planAnew();
  }

  private Map<String, Double> planAnew() {
    // Iceberg's catalog would go on with the version that it has.
    Objects.requireNonNull(engines.get("iceberg")).forget(TABLE);
    return plan();
  }

  /** From the text of the query to the files of each task. */
  private Map<String, Double> plan() {
    String text = LOOKUP.text().replace("{r}", race.freshConstant());
    Map<String, Double> times = new HashMap<>();
    engines.forEach(
        (name, engine) -> {
          SparkSession spark = Race.ready(engine, LOOKUP).spark();
          long start = System.nanoTime();
          // Winnow prunes while Spark plans, and Iceberg at the latest when asked for partitions.
          if (spark
                  .sql(race.bind(text, engine))
                  .queryExecution()
                  .executedPlan()
                  .collectLeaves()
                  .head()
              instanceof BatchScanExec scan) {
            scan.inputPartitions();
          }
          times.put(name, (System.nanoTime() - start) / 1e6);
        });
    return times;
  }

  private void addEntries(int count) {
    String location = "file:" + winnow.location(TABLE);
    AppendFiles append = new HadoopTables(new Configuration()).load(location).newAppend();
    for (int end = files + count; files < end; files++) {
      append.appendFile(
          DataFiles.builder(PartitionSpec.unpartitioned())
              .withPath(
                  location
                      + "/data/w0-b%d-%s.parquet".formatted(files % BUCKETS, UUID.randomUUID()))
              .withFileSizeInBytes(64 << 20)
              .withMetrics(metrics(REAL_ROWS + files * ROWS_A_FILE))
              .build());
    }
    append.commit();
  }

  private Metrics metrics(long firstKey) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (int id = 1; id <= MEASURES + 2; id++) {
      sizes.put(id, race.random().nextLong(8 << 20));
      values.put(id, ROWS_A_FILE);
      nulls.put(id, 0L);
      long low = id == 1 ? firstKey : race.random().nextLong(Long.MAX_VALUE / 2);
      lower.put(id, bound(id, low));
      upper.put(id, bound(id, low + ROWS_A_FILE - 1));
    }
    return new Metrics(ROWS_A_FILE, sizes, values, nulls, null, lower, upper);
  }

  private static ByteBuffer bound(int fieldId, long value) {
    return fieldId <= MEASURES + 1
        ? Conversions.toByteBuffer(Types.LongType.get(), value)
        : Conversions.toByteBuffer(Types.StringType.get(), HexFormat.of().toHexDigits(value));
  }
}
