package dev.winnow.benchmark;

import dev.winnow.benchmark.Report.Summary;
import dev.winnow.benchmark.WinnowEngine.Access;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The benchmark's command line: loads a workload into each engine, races them and reports. */
@Command(name = "benchmark", mixinStandardHelpOptions = true, sortOptions = false)
public final class Benchmark implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      description =
          "events (the default), orders, sensors, keyed, wide, star, tpch, or a JSON file.")
  private String workloadName = "events";

  @Option(names = "--rows", description = "Rows to load, instead of the workload's number.")
  private @Nullable Long rows;

  @Option(
      names = "--engines",
      split = ",",
      description =
          "Of winnow, parquet, iceberg, delta (the default), winnow-path, winnow-dataframe,"
              + " winnow-row, winnow-hybrid.")
  private List<String> engineNames = List.of("winnow", "parquet", "iceberg", "delta");

  @Option(
      names = "--queries",
      split = ",",
      description = "Names of queries, or selective, broad or none. All by default.")
  private List<String> queryNames = List.of("selective", "broad");

  @Option(
      names = "--changes",
      split = ",",
      description = "Names of changes, such as upsert, to time instead of the queries.")
  private List<String> changeNames = List.of();

  @Option(
      names = "--age",
      description = "Make the changes this often in Winnow, and time the queries before and after.")
  private int age;

  @Option(
      names = "--gets",
      description = "Time this many gets by key through Winnow's Java API, instead of the queries.")
  private int gets;

  @Option(
      names = "--commits",
      description = "Also feed Winnow the first table in this many commits, as the engine fed.")
  private int commits;

  @Option(
      names = "--compact",
      description =
          "Only load the first table in this many commits, and time its compaction in winnow and iceberg.")
  private int compact;

  @Option(
      names = "--s3",
      description =
          "Keep the tables on a local S3 server that delays each request by this many ms.")
  private @Nullable Integer s3Latency;

  @Option(
      names = "--files",
      description = "Only time a key lookup in a table of this many files, in winnow and iceberg.")
  private int files;

  @Option(
      names = "--advise",
      description =
          "Also load the tables with no layout and follow recommend_ddl, as the engine advised.")
  private boolean advise;

  @Option(names = "--keep", description = "A folder in which to keep tables for later runs.")
  private @Nullable Path keep;

  @Option(names = "--reload", split = ",", description = "Engines whose kept tables to replace.")
  private List<String> reload = List.of();

  @Option(names = "--no-skip-indexes", description = "Leave out Winnow's bloom and n-gram indexes.")
  private boolean noSkipIndexes;

  @Option(names = "--warmup", description = "Untimed runs: by default 5, or 1 of a broad query.")
  private @Nullable Integer warmup;

  @Option(names = "--runs", description = "Timed runs: by default 7, or 3 of a broad query.")
  private @Nullable Integer runs;

  @Option(names = "--cold", description = "Also print the time of each query's first run.")
  private boolean cold;

  @Option(names = "--explain", description = "Print each query's plans instead of timing it.")
  private boolean explain;

  @Option(names = "--chart", description = "Also draw the queries' medians in this SVG file.")
  private @Nullable Path chart;

  @Option(names = "--seed", description = "Repeats an earlier run's constants and order.")
  private long seed = new Random().nextInt(1_000_000);

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  private CommandSpec command;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Benchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Workload workload = Workload.read(workloadName, rows);
    List<Query> queries = choose(workload.queries());
    List<Change> changes = changeNames.stream().map(name -> Change.named(name, workload)).toList();
    if (chart != null
        && (queries.isEmpty()
            || !changes.isEmpty()
            || compact > 0
            || gets > 0
            || explain
            || files > 0
            || s3Latency != null)) {
      throw new IllegalArgumentException(
          "--chart draws a race of queries on a local disk; leave it out of this run");
    }
    Path root =
        keep != null ? keep.toAbsolutePath().normalize() : Files.createTempDirectory("benchmark");
    Path folder =
        root.resolve(workload.data() + "-" + workload.rows() + (s3Latency == null ? "" : "-s3"));
    try (S3Race s3 = s3Latency == null ? null : new S3Race(folder)) {
      if (files > 0) {
        new ManyFiles(root, new Random(seed))
            .time(
                files, warmup != null ? warmup : 20, runs != null ? Math.max(1, runs) : 11, out());
        return 0;
      }
      Map<String, Engine> engines = new LinkedHashMap<>();
      Upkeep upkeep = new Upkeep(workload.tables().get(0), folder, out());
      if (compact > 0) {
        engineNames.stream()
            .filter(List.of("winnow", "iceberg")::contains)
            .forEach(
                name -> engines.put(name, engine(name, folder.resolve("compaction"), workload)));
        upkeep.compact(engines, compact, new Report(out(), List.copyOf(engines.keySet())));
        return 0;
      }
      engineNames.forEach(name -> engines.put(name, engine(name, folder, workload)));
      if (!changes.isEmpty()) {
        // Plain files cannot be changed.
        engines.remove("parquet");
      }
      if (gets > 0) {
        engines.keySet().removeIf(name -> !name.startsWith("winnow"));
      }
      out().printf("%s: %,d rows, seed %d%n", workload.name(), workload.rows(), seed);

      Report report = new Report(out(), List.copyOf(engines.keySet()));
      load(engines, workload.tables(), new Source(folder.resolve("source")), report);
      if (engines.get("winnow") instanceof WinnowEngine winnow) {
        workload
            .indexes()
            .forEach(
                (name, index) ->
                    out().println(winnow.index(workload.tables().get(0), name, index)));
      }
      if (commits > 0) {
        engines.put("fed", upkeep.feed(commits, !noSkipIndexes));
        report = new Report(out(), List.copyOf(engines.keySet()));
      }
      if (advise) {
        out().println();
        engines.put(
            "advised",
            new AdviceRace(folder.resolve("winnow-advised"), workload, queries, seed, out())
                .follow(new Source(folder.resolve("source"))));
        report = new Report(out(), List.copyOf(engines.keySet()));
      }
      Race race = new Race(engines, workload.tables(), new Random(seed));
      if (!changes.isEmpty()) {
        ChangeRace changing = new ChangeRace(race, workload, folder.resolve("input"));
        if (age > 0) {
          changing.age(changes, age, queries, out());
        } else {
          changing.time(
              changes, warmup != null ? warmup : 2, runs != null ? Math.max(1, runs) : 5, report);
        }
      } else if (gets > 0) {
        new GetRace(race, workload.tables().get(0)).time(gets, report);
      } else if (explain) {
        queries.forEach(race::explain);
      } else if (s3 != null && s3Latency != null) {
        s3.time(
            race,
            queries,
            Duration.ofMillis(s3Latency),
            warmup != null ? warmup : 1,
            runs != null ? Math.max(1, runs) : 3,
            report);
      } else if (!queries.isEmpty()) {
        Map<Query, Map<String, Double>> medians = time(race, queries, report);
        if (chart != null) {
          new Chart(workload.name(), workload.rows(), List.copyOf(engines.keySet()), medians)
              .write(chart);
        }
      }
    } finally {
      if (keep == null) {
        FileUtils.deleteDirectory(root.toFile());
      }
    }
    return 0;
  }

  private PrintWriter out() {
    return command.commandLine().getOut();
  }

  private List<Query> choose(List<Query> all) {
    List<String> known = new ArrayList<>(List.of("selective", "broad", "none"));
    all.forEach(query -> known.add(query.name()));
    if (!known.containsAll(queryNames)) {
      throw new IllegalArgumentException("--queries takes " + known + ", not " + queryNames);
    }
    return all.stream()
        .filter(
            q ->
                queryNames.contains(q.name())
                    || queryNames.contains(q.broad() ? "broad" : "selective"))
        .toList();
  }

  private Engine engine(String name, Path folder, Workload workload) {
    // The peers' tables can serve several workloads, but Winnow's gets each one's indexes.
    String own = workload.data().equals(workload.name()) ? "" : "-" + workload.name();
    Path winnow = folder.resolve((noSkipIndexes ? "winnow-no-skip-indexes" : "winnow") + own);
    return switch (name) {
      case "winnow" -> new WinnowEngine(winnow, Access.CATALOG, !noSkipIndexes);
      case "winnow-path" -> new WinnowEngine(winnow, Access.PATH, !noSkipIndexes);
      case "winnow-dataframe" -> new WinnowEngine(winnow, Access.DATAFRAME, !noSkipIndexes);
      case "winnow-row" -> new WinnowEngine(Path.of(winnow + "-row"), "row", !noSkipIndexes);
      case "winnow-hybrid" ->
          new WinnowEngine(Path.of(winnow + "-hybrid"), "row,column", !noSkipIndexes);
      case "parquet" -> new ParquetEngine(folder.resolve(name));
      case "iceberg" -> new IcebergEngine(folder.resolve(name));
      case "delta" -> new DeltaEngine(folder.resolve(name));
      default -> throw new IllegalArgumentException("No engine \"" + name + "\"; see --help");
    };
  }

  private void load(Map<String, Engine> engines, List<Table> tables, Source source, Report report)
      throws IOException {
    Map<String, Double> seconds = new HashMap<>();
    Map<String, Double> megabytes = new HashMap<>();
    List<String> reused = new ArrayList<>();
    for (Map.Entry<String, Engine> engine : engines.entrySet()) {
      String name = engine.getKey();
      Load total = new Load(0, 0, false);
      for (Table table : tables) {
        total = total.plus(Load.of(engine.getValue(), table, source, !reload.contains(name)));
      }
      seconds.put(name, total.seconds());
      megabytes.put(name, total.bytes() / 1e6);
      if (total.earlier()) {
        reused.add(name);
      }
    }
    report.header("storage");
    report.row("load, s", seconds);
    report.row("size, MB", megabytes);
    if (!reused.isEmpty()) {
      out().printf("%nLoaded earlier: %s%n", String.join(", ", reused));
    }
  }

  private Map<Query, Map<String, Double>> time(Race race, List<Query> queries, Report report) {
    if (cold) {
      report.header("first run, ms");
      queries.forEach(query -> report.row(query.name(), race.lap(query)));
    }
    for (Query query : queries) {
      for (int left = warmup != null ? warmup : query.broad() ? 1 : 5; left > 0; left--) {
        race.lap(query);
      }
    }

    report.header("median, ms");
    Map<Query, Map<String, Double>> medians = new LinkedHashMap<>();
    List<Map<String, Double>> selective = new ArrayList<>();
    List<Map<String, Double>> broad = new ArrayList<>();
    for (Query query : queries) {
      Map<String, Double> times =
          race.median(query, runs != null ? Math.max(1, runs) : query.broad() ? 3 : 7);
      report.row(query.name(), times);
      medians.put(query, times);
      (query.broad() ? broad : selective).add(times);
    }
    report.summary("selective, geometric mean", selective, Summary.GEOMETRIC_MEAN);
    report.summary("broad, geometric mean", broad, Summary.GEOMETRIC_MEAN);
    report.summary("broad, total", broad, Summary.TOTAL);
    if (engineNames.size() > 1) {
      out().printf("%nAll engines gave the same answers.%n");
    }
    return medians;
  }
}
