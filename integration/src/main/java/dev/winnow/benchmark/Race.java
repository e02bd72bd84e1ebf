package dev.winnow.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Times a query on every engine, in shuffled order, and checks that their answers agree. */
record Race(Map<String, Engine> engines, List<Table> tables, Random random) {
  private static final int CONSTANTS = 1_000_000;

  /** Each engine's median time in milliseconds. */
  Map<String, Double> median(Query query, int runs) {
    return median(() -> lap(query), runs);
  }

  static Map<String, Double> median(Supplier<Map<String, Double>> timed, int runs) {
    List<Map<String, Double>> laps = Stream.generate(timed).limit(runs).toList();
    Map<String, Double> medians = new HashMap<>();
    for (String engine : laps.get(0).keySet()) {
      double[] times =
          laps.stream().mapToDouble(lap -> lap.getOrDefault(engine, Double.NaN)).sorted().toArray();
      medians.put(engine, (times[(runs - 1) / 2] + times[runs / 2]) / 2);
    }
    return medians;
  }

  /** Each engine's time in milliseconds for one run with a fresh constant. */
  Map<String, Double> lap(Query query) {
    String text = withFreshConstant(query);
    List<Map.Entry<String, Engine>> order = new ArrayList<>(engines.entrySet());
    Collections.shuffle(order, random);

    Map<String, Double> times = new HashMap<>();
    List<Row> first = null;
    for (Map.Entry<String, Engine> entry : order) {
      Engine engine = ready(entry.getValue(), query);
      long start = System.nanoTime();
      List<Row> rows = engine.spark().sql(bind(text, engine)).collectAsList();
      times.put(entry.getKey(), (System.nanoTime() - start) / 1e6);

      if (first == null) {
        first = rows;
      } else if (!Answers.same(first, rows)) {
        throw new IllegalStateException(
            "%s: %s and %s disagree on %s%n%s%n%s"
                .formatted(
                    query.name(),
                    order.get(0).getKey(),
                    entry.getKey(),
                    text,
                    summary(first),
                    summary(rows)));
      }
    }
    return times;
  }

  /** Prints each engine's plan after a run, since Spark adapts plans as they run. */
  void explain(Query query) {
    String text = withFreshConstant(query);
    engines.forEach(
        (name, engine) -> {
          Dataset<Row> result = ready(engine, query).spark().sql(bind(text, engine));
          System.out.printf(
              "%n%s on %s, %d rows%n", query.name(), name, result.collectAsList().size());
          result.explain();
        });
  }

  String withFreshConstant(Query query) {
    return query.text().replace("{r}", freshConstant());
  }

  String freshConstant() {
    return Integer.toString(random.nextInt(CONSTANTS));
  }

  static Engine ready(Engine engine, Query query) {
    SparkSession.setActiveSession(engine.spark());
    engine.tuneFor(query);
    return engine;
  }

  String bind(String text, Engine engine) {
    String bound = text;
    for (Table table : tables) {
      String placeholder = "{" + table.name() + "}";
      if (bound.contains(placeholder)) {
        bound = bound.replace(placeholder, engine.reference(table));
      }
    }
    return bound;
  }

  private static String summary(List<Row> rows) {
    return rows.size() + " rows, starting " + rows.stream().limit(5).toList();
  }
}
