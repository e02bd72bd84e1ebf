package dev.winnow.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
      description = "Time this many lookups through Winnow's Java API, instead of the queries.")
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

  @Mixin private Laps laps = new Laps();

  @Option(names = "--cold", description = "Also time each query as the first of a new JVM.")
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
    List<Query> queries = workload.queriesNamed(queryNames);
    List<Change> changes = changeNames.stream().map(name -> Change.named(name, workload)).toList();
    boolean isOtherRace =
        !changes.isEmpty() || compact > 0 || gets > 0 || explain || files > 0 || s3Latency != null;
    if ((chart != null || cold) && (queries.isEmpty() || isOtherRace)) {
      throw new IllegalArgumentException(
          "--chart and --cold are for a race of queries on a local disk; leave them out of this run");
    }
    Path root =
        keep != null ? keep.toAbsolutePath().normalize() : Files.createTempDirectory("benchmark");
    Path folder =
        root.resolve(workload.data() + "-" + workload.rows() + (s3Latency == null ? "" : "-s3"));
    try (S3Race s3 = s3Latency == null ? null : new S3Race(folder, Duration.ofMillis(s3Latency))) {
      if (files > 0) {
        new ManyFiles(root, new Random(seed)).time(files, laps.warmup(20), laps.runs(11), out());
      } else if (compact > 0) {
        compact(workload, folder);
      } else {
        race(new Engines(folder, workload, !noSkipIndexes), queries, changes, s3);
      }
    } finally {
      if (keep == null) {
        FileUtils.deleteDirectory(root.toFile());
      }
    }
    return 0;
  }

  private void compact(Workload workload, Path folder) throws IOException {
    List<String> names =
        engineNames.stream().filter(List.of("winnow", "iceberg")::contains).toList();
    Engines engines = new Engines(folder.resolve("compaction"), workload, !noSkipIndexes);
    new Upkeep(workload.tables().get(0), folder, out())
        .compact(engines.start(names), compact, new Report(out(), names));
  }

  private void race(Engines engines, List<Query> queries, List<Change> changes, @Nullable S3Race s3)
      throws IOException, InterruptedException {
    Workload workload = engines.workload();
    Race race = new Race(load(engines, queries), workload.tables(), new Random(seed));
    List<String> names = List.copyOf(race.engines().keySet());
    Report report = new Report(out(), names);
    if (!changes.isEmpty()) {
      ChangeRace changing = new ChangeRace(race, workload, engines.folder().resolve("input"));
      if (age > 0) {
        changing.age(changes, age, queries, out());
      } else {
        changing.time(changes, laps.warmup(2), laps.runs(5), report);
      }
    } else if (gets > 0) {
      new GetRace(race, workload.tables().get(0)).time(gets, report);
    } else if (explain) {
      queries.forEach(race::explain);
    } else if (s3 != null) {
      s3.time(race, queries, laps.warmup(1), laps.runs(3), report);
    } else if (!queries.isEmpty()) {
      Map<Query, Map<String, Double>> medians = new QueryRace(race, laps).time(queries, report);
      if (names.size() > 1) {
        out().printf("%nAll engines gave the same answers.%n");
      }
      if (chart != null) {
        new Chart(workload.name(), workload.rows(), names, medians).write(chart);
      }
      if (cold) {
        FirstQuery.time(engines, engineNames, race, queries, new Report(out(), engineNames));
      }
    }
  }

  /** Returns the engines that take part, with their tables loaded. */
  private Map<String, Engine> load(Engines engines, List<Query> queries) throws IOException {
    Workload workload = engines.workload();
    Table first = workload.tables().get(0);
    Path folder = engines.folder();
    Source source = new Source(folder.resolve("source"));
    // Plain files cannot be changed, and only Winnow has the Java API.
    Map<String, Engine> loaded =
        engines.start(
            engineNames.stream()
                .filter(name -> changeNames.isEmpty() || !name.equals("parquet"))
                .filter(name -> gets == 0 || name.startsWith("winnow"))
                .toList());
    out().printf("%s: %,d rows, seed %d%n", workload.name(), workload.rows(), seed);
    new LoadRace(workload.tables(), source, reload).time(loaded, out());
    if (loaded.get("winnow") instanceof WinnowEngine winnow) {
      workload.indexes().forEach((name, index) -> out().println(winnow.index(first, name, index)));
    }
    if (commits > 0) {
      loaded.put("fed", new Upkeep(first, folder, out()).feed(commits, !noSkipIndexes));
    }
    if (advise) {
      out().println();
      AdviceRace advice =
          new AdviceRace(folder.resolve("winnow-advised"), workload, queries, seed, out());
      loaded.put("advised", advice.follow(source));
    }
    return loaded;
  }

  private PrintWriter out() {
    return command.commandLine().getOut();
  }
}
