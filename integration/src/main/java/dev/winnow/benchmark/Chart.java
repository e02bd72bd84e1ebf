package dev.winnow.benchmark;

import static org.apache.commons.text.StringEscapeUtils.escapeXml10;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Draws a run's medians as SVG: a line for each query, with a mark for each engine on it. */
final class Chart {
  private static final int WIDTH = 800;
  private static final int MARGIN = 20;
  private static final int PLOT_LEFT = 180;
  private static final int PLOT_RIGHT = 670;
  private static final int PLOT_TOP = 92;
  private static final int LINE_HEIGHT = 22;
  private static final int LETTER_WIDTH = 8;

  /** Shapes about the origin, so that the engines differ by more than their colours. */
  private static final List<String> SHAPES =
      List.of(
          "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0z",
          "M-4.5-4.5h9v9h-9z",
          "M0-6.5 6.5 0 0 6.5-6.5 0z",
          "M0-6 6 5H-6z",
          "M0 6 6-5H-6z");

  private static final List<String> COLOURS =
      List.of("#1f7ae0", "#d98300", "#14a37f", "#c665a5", "#8b8f98", "#d1493f");

  /** The chart has its own ground, since an image cannot know the colour of the page. */
  private static final String STYLE =
      """
      <style>
      .ground{fill:#fff;stroke:#d0d7de} text{fill:#1f2328} .faint{fill:#59636e}
      .grid{stroke:#e4e8ec} .gap{stroke:#b6bec7} .strong{font-weight:bold}
      @media (prefers-color-scheme:dark){
      .ground{fill:#0d1117;stroke:#3d444d} text{fill:#e6edf3} .faint{fill:#9198a1}
      .grid{stroke:#262c36} .gap{stroke:#4f5761}}
      </style>""";

  private final String title;
  private final List<String> engines;
  private final List<String> peers;
  private final Map<Query, Map<String, Double>> medians;

  /** The powers of ten at the axis's ends. */
  private final int least;

  private final int greatest;

  private final StringBuilder body = new StringBuilder();

  Chart(String workload, long rows, List<String> engines, Map<Query, Map<String, Double>> medians) {
    this.title = format("%s, %,d rows", workload, rows);
    this.engines = engines;
    this.peers = Report.peers(engines);
    this.medians = medians;
    DoubleSummaryStatistics powers =
        medians.values().stream()
            .flatMap(times -> times.values().stream())
            .mapToDouble(Math::log10)
            .summaryStatistics();
    least = (int) Math.floor(powers.getMin());
    greatest = Math.max(least + 1, (int) Math.ceil(powers.getMax()));
  }

  void write(Path file) throws IOException {
    body.setLength(0);
    long groups = medians.keySet().stream().map(Query::broad).distinct().count();
    int bottom = PLOT_TOP + LINE_HEIGHT * (medians.size() + (int) groups);
    heading();
    axis(bottom);
    group("Broad queries", true, group("Selective queries", false, PLOT_TOP + LINE_HEIGHT / 2));

    Files.createDirectories(file.toAbsolutePath().getParent());
    int height = bottom + 36;
    Files.writeString(
        file,
        format(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
            role="img" font-family="Helvetica, Arial, sans-serif" font-size="13">
            <title>Median query times: %3$s</title>
            %4$s
            <rect class="ground" x="0.5" y="0.5" width="%5$d" height="%6$d" rx="6"/>
            %7$s</svg>
            """,
            WIDTH, height, escapeXml10(title), STYLE, WIDTH - 1, height - 1, body));
  }

  private void heading() {
    text(MARGIN, 26, "start", "strong", title);
    text(WIDTH - MARGIN, 26, "end", "faint", "Median time on a log scale; further left is faster");
    int x = MARGIN + 6;
    for (String engine : engines) {
      mark(engine, x, 56);
      text(x + 12, 56, "start", "plain", StringUtils.capitalize(engine));
      x += 40 + LETTER_WIDTH * engine.length();
    }
    if (hasRatios()) {
      text(WIDTH - MARGIN, PLOT_TOP - 22, "end", "faint", "Winnow against");
      text(WIDTH - MARGIN, PLOT_TOP - 6, "end", "faint", "the best peer");
    }
  }

  private void axis(int bottom) {
    for (int power = least; power <= greatest; power++) {
      double x = x(Math.pow(10, power));
      line("grid", x, PLOT_TOP, x, bottom);
      boolean seconds = power >= 3;
      String number = BigDecimal.ONE.movePointRight(seconds ? power - 3 : power).toPlainString();
      text(x, bottom + 16, "middle", "faint", number + (seconds ? " s" : " ms"));
    }
  }

  /** Returns where the next line goes. */
  private int group(String name, boolean broad, int top) {
    var queries =
        medians.entrySet().stream().filter(entry -> entry.getKey().broad() == broad).toList();
    if (queries.isEmpty()) {
      return top;
    }
    text(MARGIN, top, "start", "strong", name);
    int y = top;
    for (Map.Entry<Query, Map<String, Double>> entry : queries) {
      y += LINE_HEIGHT;
      query(entry.getKey().name(), entry.getValue(), y);
    }
    return y + LINE_HEIGHT;
  }

  private void query(String name, Map<String, Double> times, int y) {
    text(MARGIN + 10, y, "start", "plain", StringUtils.abbreviate(name, 20));
    line("grid", PLOT_LEFT, y, PLOT_RIGHT, y);
    if (hasRatios()) {
      double own = Report.Summary.TOTAL.ofBest(List.of(times), List.of("winnow"));
      double best = Report.Summary.TOTAL.ofBest(List.of(times), peers);
      line("gap", x(own), y, x(best), y);
      String verdict = own <= best ? "%.1fx faster" : "%.1fx slower";
      text(WIDTH - MARGIN, y, "end", "plain", format(verdict, Math.max(own / best, best / own)));
    }
    new TreeMap<>(times).forEach((engine, time) -> mark(engine, x(time), y));
  }

  private boolean hasRatios() {
    return engines.contains("winnow") && !peers.isEmpty();
  }

  private double x(double milliseconds) {
    return PLOT_LEFT
        + (PLOT_RIGHT - PLOT_LEFT) * (Math.log10(milliseconds) - least) / (greatest - least);
  }

  /** A peer's mark is hollow, so that those which lie close together all show. */
  private void mark(String engine, double x, int y) {
    int number = engines.indexOf(engine);
    String colour = COLOURS.get(number % COLOURS.size());
    body.append(
        format(
            "<path d=\"%s\" transform=\"translate(%.1f %d)\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.6\"/>\n",
            SHAPES.get(number % SHAPES.size()),
            x,
            y,
            peers.contains(engine) ? "none" : colour,
            colour));
  }

  private void line(String style, double x1, int y1, double x2, int y2) {
    body.append(format("<path class=\"%s\" d=\"M%.1f %dL%.1f %d\"/>\n", style, x1, y1, x2, y2));
  }

  /** The text is centred on {@code y}. */
  private void text(double x, int y, String anchor, String style, String words) {
    body.append(
        format(
            "<text class=\"%s\" x=\"%.1f\" y=\"%d\" text-anchor=\"%s\">%s</text>\n",
            style, x, y + 4, anchor, escapeXml10(words)));
  }

  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
