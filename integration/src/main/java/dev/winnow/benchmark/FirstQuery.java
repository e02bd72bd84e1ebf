package dev.winnow.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.SparkSession;

/** Times a query as the first of a new JVM, which pays for loading classes and has no caches. */
final class FirstQuery {
  private static final String TIME = "first query, ms: ";

  private FirstQuery() {}

  /** Starts one JVM for each query and engine. The tables must have been loaded. */
  static void time(
      Engines engines, List<String> names, Race race, List<Query> queries, Report report)
      throws IOException, InterruptedException {
    report.header("first query of a JVM, ms");
    List<Map<String, Double>> rows = new ArrayList<>();
    for (Query query : queries) {
      String text = race.withFreshConstant(query);
      Map<String, Double> times = new HashMap<>();
      for (String engine : names) {
        times.put(engine, inNewJvm(engines, engine, text));
      }
      report.row(query.name(), times);
      rows.add(times);
    }
    report.summary("geometric mean", rows, Report.Summary.GEOMETRIC_MEAN);
  }

  private static double inNewJvm(Engines engines, String engine, String text)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            FirstQuery.class.getName(),
            engines.folder().toString(),
            engines.workload().source(),
            Boolean.toString(engines.skipIndexes()),
            engine,
            text));
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    if (jvm.waitFor() != 0) {
      throw new IllegalStateException("%s failed on %s%n%s".formatted(engine, text, output));
    }
    String line = output.lines().filter(each -> each.contains(TIME)).findFirst().orElseThrow();
    return Double.parseDouble(line.substring(line.indexOf(TIME) + TIME.length()));
  }

  /** Takes the arguments that {@link #inNewJvm} gives, and prints the time. */
  public static void main(String[] arguments) throws IOException {
    Workload workload = Workload.read(arguments[1], null);
    Engines engines =
        new Engines(Path.of(arguments[0]), workload, Boolean.parseBoolean(arguments[2]));
    Engine engine = engines.start(arguments[3]);
    Race race = new Race(Map.of(arguments[3], engine), workload.tables(), new Random());
    SparkSession.setActiveSession(engine.spark());
    long start = System.nanoTime();
    workload.tables().forEach(engine::attach);
    double attaching = (System.nanoTime() - start) / 1e6;
    double running = race.lap(new Query("first", arguments[4], false)).values().iterator().next();
    engine.spark().stop();
    System.out.println(TIME + (attaching + running));
    System.exit(0);
  }
}
