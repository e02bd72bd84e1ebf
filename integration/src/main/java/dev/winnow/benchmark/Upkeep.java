package dev.winnow.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Measures what many small commits do to a table, and what a compaction costs. */
record Upkeep(Table table, Path folder, PrintWriter out) {
  /** So many commits are compared at each end, and as many warm the JVM up before. */
  private static final int TENTH = 10;

  /** Returns an engine whose table has got the rows in that many commits, on defaults. */
  Engine feed(int commits, boolean skipIndexes) throws IOException {
    int window = Math.max(1, commits / TENTH);
    Engine warmup =
        empty(
            new WinnowEngine(folder.resolve("warmup"), WinnowEngine.Access.CATALOG, skipIndexes),
            table);
    IntStream.range(0, window).forEach(commit -> append(warmup, commit, commits));
    Engine fed =
        empty(
            new WinnowEngine(folder.resolve("fed"), WinnowEngine.Access.CATALOG, skipIndexes),
            table);
    double[] millis =
        IntStream.range(0, commits).mapToDouble(commit -> append(fed, commit, commits)).toArray();

    Row written =
        fed.spark()
            .sql(
                """
                SELECT sum(records) / sum(IF(is_merge, 0, records)), count_if(is_merge)
                FROM (SELECT CAST(summary['added-records'] AS BIGINT) AS records, operation = 'replace' AS is_merge FROM %s.snapshots)"""
                    .formatted(fed.reference(table)))
            .first();
    out.printf(
        "%n%,d commits: the first %d take %.0f ms each and the last %.0f ms, merges included%n",
        commits,
        window,
        Arrays.stream(millis, 0, window).average().orElseThrow(),
        Arrays.stream(millis, commits - window, commits).average().orElseThrow());
    out.printf(
        "%d merges wrote each row %.2f times in all, and left %d files; metadata takes %.1f MB%n",
        written.getLong(1),
        written.getDouble(0),
        fed.spark().table(fed.reference(table) + ".files").count(),
        FileUtils.sizeOfDirectory(fed.location(table).resolve("metadata").toFile()) / 1e6);
    return fed;
  }

  /** Loads the rows in that many commits into each engine, and times their merging. */
  void compact(Map<String, Engine> engines, int commits, Report report) throws IOException {
    Map<String, String> layout = new TreeMap<>(table.layout());
    layout.put("auto_compact", "false");
    Table untended =
        new Table(table.name(), table.columns(), table.generate(), table.rows(), commits, layout);
    Map<String, Double> seconds = new HashMap<>();
    Map<String, Double> files = new HashMap<>();
    for (Map.Entry<String, Engine> entry : engines.entrySet()) {
      Engine engine = empty(entry.getValue(), untended);
      IntStream.range(0, commits).forEach(commit -> append(engine, commit, commits));
      String call =
          engine instanceof IcebergEngine
              ? "CALL iceberg.system.rewrite_data_files(table => '%s', strategy => 'sort')"
              : "CALL winnow.system.compact('%s')";
      long start = System.nanoTime();
      engine.spark().sql(call.formatted(engine.reference(table))).collectAsList();
      seconds.put(entry.getKey(), (System.nanoTime() - start) / 1e9);
      files.put(
          entry.getKey(),
          (double) engine.spark().table(engine.reference(table) + ".files").count());
    }
    report.header("compaction");
    report.row("time, s", seconds);
    report.row("files left", files);
  }

  private static Engine empty(Engine engine, Table table) throws IOException {
    SparkSession.setActiveSession(engine.spark());
    FileUtils.deleteDirectory(engine.location(table).toFile());
    engine.create(table);
    return engine;
  }

  /** Returns the milliseconds that it took. */
  private double append(Engine engine, int commit, int commits) {
    Dataset<Row> rows = Source.query(engine.spark(), table, commit, commits);
    long start = System.nanoTime();
    engine.append(table, rows);
    return (System.nanoTime() - start) / 1e6;
  }
}
