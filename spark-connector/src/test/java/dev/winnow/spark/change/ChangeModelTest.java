package dev.winnow.spark.change;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.rows;
import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random statements against a map, and after each every way of reading. */
class ChangeModelTest {
  private static final int ROWS = 6000;
  private static final int STATEMENTS = Integer.getInteger("statements", 9);
  private static final List<String> LAYOUTS =
      List.of(
          "TBLPROPERTIES (index_granularity = 64, target_file_size = '16k', clustering_key = 'n')",
          "PARTITIONED BY (tag) TBLPROPERTIES (index_granularity = 64, distribution_key = 'id', bucket_count = 2)",
          "TBLPROPERTIES (index_granularity = 64, primary_key = 'id', bucket_count = 3, segment_key = 'n', bitmap_columns = 'tag')",
          "TBLPROPERTIES (primary_key = 'id', bucket_count = 2, orientation = 'row')",
          "TBLPROPERTIES (primary_key = 'id', bucket_count = 2, orientation = 'row,column')");

  private record Item(long id, long n, String tag) {
    @Override
    public String toString() {
      return "[%d,%d,%s]".formatted(id, n, tag);
    }
  }

  private record Where(String sql, Predicate<Item> test) {}

  private final Map<Long, Item> model = new TreeMap<>();
  private final Random random = new Random();
  private String table;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void everyReadAgreesWithAModel(int layout) {
    random.setSeed(Long.getLong("seed", 0) + layout);
    table =
        Changes.table(
            "id BIGINT, n BIGINT, tag STRING, INDEX by_n n TYPE bloom_filter",
            LAYOUTS.get(layout),
            "SELECT id, id * 7919 % 1000, concat('t', id % 3) FROM range(" + ROWS + ")");
    LongStream.range(0, ROWS)
        .forEach(id -> model.put(id, new Item(id, id * 7919 % 1000, "t" + id % 3)));
    Map<Object, String> history = new HashMap<>();
    for (int step = 0; step < STATEMENTS; step++) {
      String statement =
          switch (step % 3) {
            case 0 -> update();
            case 1 -> merge();
            default -> delete();
          };
      sql(statement);
      checkReads(statement);
      history.put(
          scalar("SELECT snapshot_id FROM %s.snapshots WHERE is_current", table),
          text(model.values().stream()));
    }
    history.forEach(
        (snapshot, text) ->
            assertThat(rows("SELECT * FROM %s VERSION AS OF %s", table, snapshot)).isEqualTo(text));
  }

  private Where where() {
    long id = random.nextInt(ROWS);
    long n = random.nextInt(1000);
    String tag = "t" + random.nextInt(4);
    return switch (random.nextInt(6)) {
      case 0 -> new Where("n = " + n, row -> row.n() == n);
      case 1 ->
          new Where(
              "id BETWEEN %d AND %d".formatted(id, id + 700),
              row -> row.id() >= id && row.id() <= id + 700);
      case 2 ->
          new Where(
              "tag = '%s' AND n > %d".formatted(tag, n),
              row -> row.tag().equals(tag) && row.n() > n);
      case 3 -> new Where("(n < 40 OR n > 980)", row -> row.n() < 40 || row.n() > 980);
      case 4 -> new Where("id % 11 = " + id % 11, row -> row.id() % 11 == id % 11);
      default ->
          new Where(
              "id IN (SELECT id * 3 FROM range(%d))".formatted(n),
              row -> row.id() % 3 == 0 && row.id() < 3 * n);
    };
  }

  private String delete() {
    Where where = where();
    model.values().removeIf(where.test());
    return "DELETE FROM %s WHERE %s".formatted(table, where.sql());
  }

  private String update() {
    Where where = where();
    int added = random.nextInt(200) - 100;
    String tag = "t" + random.nextInt(4);
    model.replaceAll(
        (id, row) -> where.test().test(row) ? new Item(id, row.n() + added, tag) : row);
    return "UPDATE %s SET n = n + %d, tag = '%s' WHERE %s"
        .formatted(table, added, tag, where.sql());
  }

  private String merge() {
    long first = random.nextInt(ROWS);
    long step = 1 + random.nextInt(40);
    boolean inserts = random.nextInt(4) > 0;
    boolean sweeps = random.nextBoolean();
    Set<Long> source =
        LongStream.iterate(first, id -> id < ROWS + 500, id -> id + step)
            .boxed()
            .collect(Collectors.toSet());
    model.values().removeIf(row -> sweeps && !source.contains(row.id()) && row.n() < 25);
    for (long id : source) {
      Item old = model.remove(id);
      if (old == null && inserts) {
        model.put(id, new Item(id, id % 900, "new"));
      } else if (old != null && old.n() <= 800) {
        model.put(id, old.tag().equals("t0") ? old : new Item(id, old.n() + id % 900, old.tag()));
      }
    }
    return "MERGE INTO %s t USING (SELECT id, id %% 900 n, 'new' tag FROM range(%d, %d, %d)) s ON t.id = s.id"
            .formatted(table, first, ROWS + 500, step)
        + " WHEN MATCHED AND t.n > 800 THEN DELETE WHEN MATCHED AND t.tag <> 't0' THEN UPDATE SET n = t.n + s.n"
        + (inserts ? " WHEN NOT MATCHED THEN INSERT *" : "")
        + (sweeps ? " WHEN NOT MATCHED BY SOURCE AND t.n < 25 THEN DELETE" : "");
  }

  private void checkReads(String after) {
    Collection<Item> items = model.values();
    LongSummaryStatistics n = items.stream().mapToLong(Item::n).summaryStatistics();
    Where where = where();
    Comparator<Item> order = comparingLong(Item::n).thenComparingLong(Item::id);
    check(after, "SELECT * FROM %s", items.stream());
    check(
        after,
        "SELECT * FROM %s WHERE " + where.sql().replace("%", "%%"),
        items.stream().filter(where.test()));
    check(
        after,
        "SELECT count(*), min(n), max(n) FROM %s",
        Stream.of("[%d,%d,%d]".formatted(n.getCount(), n.getMin(), n.getMax())));
    check(
        after,
        "SELECT tag, count(*) FROM %s GROUP BY tag",
        items.stream()
            .collect(Collectors.groupingBy(Item::tag, Collectors.counting()))
            .entrySet()
            .stream()
            .map(group -> "[%s,%d]".formatted(group.getKey(), group.getValue())));
    check(
        after, "SELECT * FROM %s ORDER BY n, id LIMIT 20", items.stream().sorted(order).limit(20));
    check(
        after,
        "SELECT * FROM %s ORDER BY n DESC, id DESC LIMIT 20",
        items.stream().sorted(order.reversed()).limit(20));
    List<String> some =
        sql("SELECT * FROM %s LIMIT %d", table, items.size() - 1).stream()
            .map(Row::toString)
            .toList();
    assertThat(new HashSet<>(some))
        .as(after)
        .hasSize(items.size() - 1)
        .allMatch(items.stream().map(Item::toString).collect(Collectors.toSet())::contains);
  }

  private void check(String after, String query, Stream<?> expected) {
    assertThat(rows(query, table)).as("%s after %s", query, after).isEqualTo(text(expected));
  }

  private static String text(Stream<?> rows) {
    return rows.map(Object::toString).sorted().collect(Collectors.joining(" "));
  }
}
