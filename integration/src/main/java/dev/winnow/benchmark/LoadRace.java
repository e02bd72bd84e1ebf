package dev.winnow.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Loads the tables into one engine after another, and reports times and sizes.
 *
 * @param reload the engines that may not reuse the tables of an earlier run
 */
record LoadRace(List<Table> tables, Source source, List<String> reload) {

  void time(Map<String, Engine> engines, PrintWriter out) throws IOException {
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
    Report report = new Report(out, List.copyOf(engines.keySet()));
    report.header("storage");
    report.row("load, s", seconds);
    report.row("size, MB", megabytes);
    if (!reused.isEmpty()) {
      out.printf("%nLoaded earlier: %s%n", String.join(", ", reused));
    }
  }
}
