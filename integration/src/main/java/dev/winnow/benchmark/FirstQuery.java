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
        times.put(
            engine,
            inNewJvm(
                FirstQuery.class,
                engines.folder().toString(),
                engines.workload().source(),
                Boolean.toString(engines.skipIndexes()),
                engine,
                text));
      }
      report.row(query.name(), times);
      rows.add(times);
    }
    report.summary("geometric mean", rows, Report.Summary.GEOMETRIC_MEAN);
  }

  /** The time that a main class gives to {@link #runAndExit}. */
  static double inNewJvm(Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    if (jvm.waitFor() != 0) {
      throw new IllegalStateException("%s failed:%n%s".formatted(List.of(arguments), output));
    }
    String line = output.lines().filter(each -> each.contains(TIME)).findFirst().orElseThrow();
    return Double.parseDouble(line.substring(line.indexOf(TIME) + TIME.length()));
  }

  /** Takes the arguments that {@link #time} gives. */
  public static void main(String[] arguments) throws IOException {
    Workload workload = Workload.read(arguments[1], null);
    Engines engines =
        new Engines(Path.of(arguments[0]), workload, Boolean.parseBoolean(arguments[2]));
    runAndExit(engines.start(arguments[3]), workload.tables(), arguments[4]);
  }

  /** Prints the query's time for {@link #inNewJvm}. */
  static void runAndExit(Engine engine, List<Table> tables, String text) {
    Race race = new Race(Map.of("alone", engine), tables, new Random());
    SparkSession.setActiveSession(engine.spark());
    long start = System.nanoTime();
    tables.forEach(engine::attach);
    double attaching = (System.nanoTime() - start) / 1e6;
    double running = race.lap(new Query("first", text, false)).values().iterator().next();
    engine.spark().stop();
    System.out.println(TIME + (attaching + running));
    System.exit(0);
  }
}
