package dev.winnow.benchmark;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Prints a Markdown table: a column for each engine, then the best peer's figure over Winnow's. */
final class Report {
  private final PrintWriter out;
  private final List<String> engines;
  private final List<String> peers;
  private final List<String> compared;

  Report(PrintWriter out, List<String> engines) {
    this.out = out;
    this.engines = engines;
    peers = peers(engines);
    compared =
        engines.stream().filter(engine -> !peers.isEmpty() && !peers.contains(engine)).toList();
  }

  static List<String> peers(List<String> engines) {
    return engines.stream().filter(engine -> !engine.startsWith("winnow")).toList();
  }

  void header(String title) {
    out.printf("%n| %-26s |", title);
    engines.forEach(this::cell);
    compared.forEach(
        engine -> cell(compared.size() == 1 ? "ratio" : engine.replace("winnow", "ratio")));
    out.printf(
        "%n|%s|%s%n",
        "-".repeat(28), ("-".repeat(17) + ":|").repeat(engines.size() + compared.size()));
  }

  void row(String label, Map<String, Double> figures) {
    summary(label, List.of(figures), Summary.TOTAL);
  }

  /** The ratio takes the best peer of each row, not the peer with the best summary. */
  void summary(String label, List<Map<String, Double>> rows, Summary summary) {
    if (rows.isEmpty()) {
      return;
    }
    out.printf("| %-26s |", label);
    engines.forEach(
        engine -> cell(String.format(Locale.ROOT, "%,.1f", summary.ofBest(rows, List.of(engine)))));
    for (String engine : compared) {
      cell(
          String.format(
              Locale.ROOT,
              "%.2fx",
              summary.ofBest(rows, peers) / summary.ofBest(rows, List.of(engine))));
    }
    out.println();
  }

  private void cell(String text) {
    out.printf(" %16s |", text);
  }

  /** A way to reduce a column to one figure. */
  enum Summary {
    TOTAL,
    GEOMETRIC_MEAN;

    double ofBest(List<Map<String, Double>> rows, List<String> engines) {
      double[] best =
          rows.stream()
              .mapToDouble(row -> engines.stream().mapToDouble(row::get).min().orElseThrow())
              .toArray();
      return this == TOTAL
          ? Arrays.stream(best).sum()
          : Math.exp(Arrays.stream(best).map(Math::log).average().orElseThrow());
    }
  }
}
