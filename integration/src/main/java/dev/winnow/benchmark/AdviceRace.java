package dev.winnow.benchmark;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;

/**
 * Loads tables with no layout, follows {@code recommend_ddl}, and sets its estimates against the
 * rows that the queries then read.
 */
final class AdviceRace {
  private static final Pattern HELPED = Pattern.compile("speeds up quer(?:y|ies) ([\\d, ]+) \\(");

  private final WinnowEngine engine;
  private final List<Table> tables;
  private final List<String> texts = new ArrayList<>();
  private final PrintWriter out;

  /** The queries each get one constant, which the race afterwards does not repeat. */
  AdviceRace(Path folder, Workload workload, List<Query> queries, long seed, PrintWriter out) {
    this.engine = new WinnowEngine(folder, WinnowEngine.Access.CATALOG, false);
    this.tables = workload.tables().stream().map(Table::withoutLayout).toList();
    this.out = out;
    Race race = new Race(Map.of(), tables, new Random(~seed));
    queries.forEach(query -> texts.add(race.bind(race.withFreshConstant(query), engine)));
  }

  /** The engine, once its tables are as advised. */
  Engine follow(Source source) throws IOException {
    Map<Table, Load> loads = new LinkedHashMap<>();
    for (Table table : tables) {
      loads.put(table, Load.of(engine, table, source, false));
    }
    Map<Table, List<Row>> advice = new LinkedHashMap<>();
    List<List<Row>> before = profiles();
    for (Table table : tables) {
      long start = System.nanoTime();
      advice.put(table, advise(table));
      double advising = (System.nanoTime() - start) / 1e9;
      start = System.nanoTime();
      advice.get(table).forEach(row -> engine.spark().sql(row.getString(0)));
      double following = (System.nanoTime() - start) / 1e9;
      double loading = Objects.requireNonNull(loads.get(table)).seconds();
      out.printf(
          Locale.ROOT,
          "%s: loaded in %.1f s, advised in %.1f s (%.0f%% of the load), followed in %.1f s%n",
          table.name(),
          loading,
          advising,
          100 * advising / loading,
          following);
    }
    List<List<Row>> after = profiles();
    out.printf("%n| Statement | rows_before | Read | rows_after | Read |%n|---|--:|--:|--:|--:|%n");
    advice.forEach((table, rows) -> rows.forEach(row -> print(table, row, before, after)));
    List<String> again =
        tables.stream().flatMap(table -> advise(table).stream()).map(r -> r.getString(0)).toList();
    out.printf("%nAsked again: %s%n", again.isEmpty() ? "no row" : again);
    return engine;
  }

  /** Without the notes on queries that read other tables. */
  private List<Row> advise(Table table) {
    String name = engine.reference(table);
    String[] own = texts.toArray(String[]::new);
    return engine
        .spark()
        .sql(
            "CALL winnow.system.recommend_ddl(table => :name, queries => :texts)",
            Map.<String, Object>of("name", name, "texts", own))
        .collectAsList()
        .stream()
        .filter(row -> !row.isNullAt(2))
        .toList();
  }

  private List<List<Row>> profiles() {
    return texts.stream()
        .map(text -> Map.<String, Object>of("text", text))
        .map(text -> engine.spark().sql("CALL winnow.system.profile(:text)", text).collectAsList())
        .toList();
  }

  private void print(Table table, Row advice, List<List<Row>> before, List<List<Row>> after) {
    Matcher helped = HELPED.matcher(advice.getString(1));
    if (!helped.find()) {
      out.printf("| `%s` | | | | |%n", advice.getString(0));
      return;
    }
    List<Integer> numbers =
        Arrays.stream(helped.group(1).split(", ", -1)).map(Integer::valueOf).toList();
    out.printf(
        Locale.ROOT,
        "| `%s` | %,d | %,.0f | %,d | %,.0f |%n",
        advice.getString(0),
        advice.getLong(2),
        meanRead(table, numbers, before),
        advice.getLong(3),
        meanRead(table, numbers, after));
  }

  private double meanRead(Table table, List<Integer> queries, List<List<Row>> profiles) {
    return queries.stream()
        .flatMap(number -> profiles.get(number - 1).stream())
        .filter(row -> row.getString(0).equals(engine.reference(table)))
        .filter(row -> row.getString(1).equals("read"))
        .mapToLong(row -> row.getLong(3))
        .average()
        .orElse(0);
  }
}
