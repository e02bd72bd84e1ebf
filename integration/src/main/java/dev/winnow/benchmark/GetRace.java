package dev.winnow.benchmark;

import dev.winnow.api.TableReader;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Times gets by primary key through the Java API, and lookups of such keys in SQL. */
record GetRace(Race race, Table table) {
  private static final int SQL_LOOKUPS = 40;
  private static final int WARMUP_GETS = 20_000;

  /** Every timed get is of another key, and none of them was got before. */
  void time(int gets, Report report) {
    List<String> columns = table.columnsOf("primary_key");
    if (columns.isEmpty()) {
      throw new IllegalArgumentException(
          "--gets needs a workload with a primary key, such as keyed or wide");
    }
    Map<String, Double> api = new HashMap<>();
    Map<String, Double> sql = new HashMap<>();
    race.engines()
        .forEach(
            (name, engine) -> {
              SparkSession.setActiveSession(engine.spark());
              List<Object[]> keys = sample(engine, columns, 2 * gets);
              List<Object[]> timed = keys.subList(keys.size() / 2, keys.size());
              TableReader reader = TableReader.open(engine.location(table));
              String lookup =
                  columns.stream()
                      .map(column -> column + " = ?")
                      .collect(
                          Collectors.joining(
                              " AND ", "SELECT * FROM " + engine.reference(table) + " WHERE ", ""));
              Function<Object[], List<Row>> query =
                  key -> engine.spark().sql(lookup, key).collectAsList();
              for (int i = 0; i < Math.min(WARMUP_GETS, 4 * gets); i++) {
                Object[] key = keys.get(i % (keys.size() / 2));
                dev.winnow.api.Row row = reader.get(key).orElseThrow();
                if (i < SQL_LOOKUPS) {
                  requireSame(row, query.apply(key));
                }
              }
              api.put(name, medianMicros(timed, key -> reader.get(key).orElseThrow()));
              sql.put(
                  name, medianMicros(timed.subList(0, Math.min(timed.size(), SQL_LOOKUPS)), query));
            });
    report.header("median, microseconds");
    report.row("get", api);
    report.row("SQL lookup", sql);
  }

  private List<Object[]> sample(Engine engine, List<String> columns, int count) {
    String query =
        "SELECT %1$s FROM %2$s ORDER BY xxhash64(%1$s, %3$s) LIMIT %4$d"
            .formatted(
                String.join(", ", columns), engine.reference(table), race.freshConstant(), count);
    return engine.spark().sql(query).collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toArray())
        .toList();
  }

  private static void requireSame(dev.winnow.api.Row got, List<Row> selected) {
    Object[] values =
        got.toMap().values().stream()
            .map(
                value ->
                    value instanceof Instant time
                        ? java.sql.Timestamp.from(time)
                        : value instanceof LocalDate day ? java.sql.Date.valueOf(day) : value)
            .toArray();
    if (!Answers.same(List.of(org.apache.spark.sql.RowFactory.create(values)), selected)) {
      throw new IllegalStateException("The API gives " + got + ", and SQL " + selected);
    }
  }

  private static double medianMicros(List<Object[]> keys, Function<Object[], ?> lookup) {
    long[] nanos = new long[keys.size()];
    for (int i = 0; i < nanos.length; i++) {
      long start = System.nanoTime();
      Objects.requireNonNull(lookup.apply(keys.get(i)));
      nanos[i] = System.nanoTime() - start;
    }
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e3;
  }
}
