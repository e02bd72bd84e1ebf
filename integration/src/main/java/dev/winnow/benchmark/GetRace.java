package dev.winnow.benchmark;

import dev.winnow.api.Condition;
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
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Times lookups through the Java API, and of the same values in SQL. */
record GetRace(Race race, Table table) {
  private static final int SQL_LOOKUPS = 40;
  private static final int WARMUP_GETS = 20_000;

  /** Gets by the primary key, or else scans for a value of each column that is meant for it. */
  void time(int gets, Report report) {
    List<String> key = table.columnsOf("primary_key");
    List<List<String>> lookups =
        key.isEmpty()
            ? Stream.concat(
                    Stream.of(table.distributionKey()).filter(columns -> !columns.isEmpty()),
                    table.columnsOf(Table.BLOOM_COLUMNS).stream().map(List::of))
                .toList()
            : List.of(key);
    if (lookups.isEmpty()) {
      throw new IllegalArgumentException(
          "--gets needs a workload with a primary key, a distribution key or bloom_columns");
    }
    report.header("median, microseconds");
    lookups.forEach(columns -> time(columns, gets, report));
  }

  /** Every timed lookup is of another value, and none of them was looked up before. */
  private void time(List<String> columns, int gets, Report report) {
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
                List<dev.winnow.api.Row> rows = find(reader, columns, key);
                if (i < SQL_LOOKUPS) {
                  requireSame(rows, query.apply(key));
                }
              }
              api.put(name, medianMicros(timed, key -> find(reader, columns, key)));
              sql.put(
                  name, medianMicros(timed.subList(0, Math.min(timed.size(), SQL_LOOKUPS)), query));
            });
    String names = String.join(", ", columns);
    report.row((table.hasPrimaryKey() ? "get by " : "scan by ") + names, api);
    report.row("SQL by " + names, sql);
  }

  private List<dev.winnow.api.Row> find(TableReader reader, List<String> columns, Object[] key) {
    if (table.hasPrimaryKey()) {
      return List.of(reader.get(key).orElseThrow());
    }
    Condition wanted =
        IntStream.range(0, key.length)
            .mapToObj(i -> Condition.equal(columns.get(i), key[i]))
            .reduce(Condition::and)
            .orElseThrow();
    try (Stream<dev.winnow.api.Row> rows = reader.scan(wanted)) {
      return rows.toList();
    }
  }

  /**
   * A hash thins the values out first, since DISTINCT of them all takes minutes in a large table.
   */
  private List<Object[]> sample(Engine engine, List<String> columns, int count) {
    String names = String.join(", ", columns);
    String hash = "xxhash64(%s, %s)".formatted(names, race.freshConstant());
    String from = engine.reference(table);
    long distinct =
        engine
            .spark()
            .sql("SELECT approx_count_distinct(%s) FROM %s".formatted(hash, from))
            .head()
            .getLong(0);
    String query =
        "SELECT DISTINCT %1$s FROM %2$s WHERE %3$s %% %4$d = 0 ORDER BY %3$s LIMIT %5$d"
            .formatted(names, from, hash, Math.max(1, distinct / (4L * count)), count);
    return engine.spark().sql(query).na().drop().collectAsList().stream()
        .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toArray())
        .toList();
  }

  private static void requireSame(List<dev.winnow.api.Row> got, List<Row> selected) {
    if (!Answers.same(got.stream().map(GetRace::asInSpark).toList(), selected)) {
      throw new IllegalStateException("The API gives " + got + ", and SQL " + selected);
    }
  }

  private static Row asInSpark(dev.winnow.api.Row row) {
    return RowFactory.create(row.toMap().values().stream().map(GetRace::valueInSpark).toArray());
  }

  private static @Nullable Object valueInSpark(@Nullable Object value) {
    if (value instanceof dev.winnow.api.Row row) {
      return asInSpark(row);
    } else if (value instanceof List<?> list) {
      return CollectionConverters.asScala(list.stream().map(GetRace::valueInSpark).toList())
          .toSeq();
    } else if (value instanceof Map<?, ?> map) {
      return CollectionConverters.asScala(map);
    } else if (value instanceof Instant time) {
      return java.sql.Timestamp.from(time);
    }
    return value instanceof LocalDate day ? java.sql.Date.valueOf(day) : value;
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
