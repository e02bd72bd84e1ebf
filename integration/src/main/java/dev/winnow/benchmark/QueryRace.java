package dev.winnow.benchmark;

import dev.winnow.benchmark.Report.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Warms all queries up, and then times each. */
record QueryRace(Race race, Laps laps) {

  /** Returns each engine's median for each query. */
  Map<Query, Map<String, Double>> time(List<Query> queries, Report report) {
    for (Query query : queries) {
      for (int left = laps.warmup(query.broad() ? 1 : 5); left > 0; left--) {
        race.lap(query);
      }
    }
    report.header("median, ms");
    Map<Query, Map<String, Double>> medians = new LinkedHashMap<>();
    List<Map<String, Double>> selective = new ArrayList<>();
    List<Map<String, Double>> broad = new ArrayList<>();
    for (Query query : queries) {
      Map<String, Double> times = race.median(query, laps.runs(query.broad() ? 3 : 7));
      report.row(query.name(), times);
      medians.put(query, times);
      (query.broad() ? broad : selective).add(times);
    }
    report.summary("selective, geometric mean", selective, Summary.GEOMETRIC_MEAN);
    report.summary("broad, geometric mean", broad, Summary.GEOMETRIC_MEAN);
    report.summary("broad, total", broad, Summary.TOTAL);
    return medians;
  }
}
