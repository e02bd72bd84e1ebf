package dev.winnow.spark.limits;

import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.SharedCache;
import dev.winnow.spark.SharedSpark;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Large queries, and many at once, on a table with a key and several kinds of index. */
final class QueryLimits {
  private static final int ROWS = 100_000;
  private static final String TABLE = SharedSpark.freshTable();

  static {
    sql(
        "CREATE TABLE %s (id BIGINT PRIMARY KEY, a BIGINT, b BIGINT, s STRING, INDEX i s TYPE bloom_filter, INDEX j (a) TYPE sorted) TBLPROPERTIES (bucket_count = 4, bitmap_columns = 'b')",
        TABLE);
    sql(
        "INSERT INTO %s SELECT id, id %% 5000, id %% 7, concat('s', id) FROM range(%d)",
        TABLE, ROWS);
  }

  private QueryLimits() {}

  static void longInList() {
    assertThat(count("id IN (" + list(i -> Long.toString(2 * i)) + ")")).isEqualTo(ROWS / 2);
    if (LimitsJob.IS_FULL) {
      assertThat(count("s NOT IN (" + list(i -> "'s" + 4 * i + "'") + ")")).isEqualTo(ROWS / 4 * 3);
      assertThat(count("a IN (" + list(i -> Long.toString(i + 4990)) + ")")).isEqualTo(ROWS / 500);
      sql("DELETE FROM %s WHERE id IN (%s)", TABLE, list(i -> Long.toString(i + ROWS - 10)));
      assertThat(count("true")).isEqualTo(ROWS - 10);
      sql(
          "INSERT INTO %s SELECT id, id %% 5000, id %% 7, concat('s', id) FROM range(%d, %d)",
          TABLE, ROWS - 10, ROWS);
    }
  }

  private static String list(LongFunction<String> item) {
    return LongStream.range(0, 100_000).mapToObj(item).collect(Collectors.joining(","));
  }

  /** AND and OR alternate over different columns, so that nothing can be flattened. */
  static void deepPredicates() {
    String condition = "b = 3";
    LongPredicate model = id -> id % 7 == 3;
    for (int level = 0; level < 100; level++) {
      LongPredicate inner = model;
      int value = level;
      boolean isAnd = level % 2 == 0;
      condition = (isAnd ? "a <> %d AND (%s)" : "s = 's%d' OR (%s)").formatted(level, condition);
      model = id -> isAnd ? id % 5000 != value && inner.test(id) : id == value || inner.test(id);
    }
    assertThat(count(condition)).isEqualTo(LongStream.range(0, ROWS).filter(model).count());

    String chain =
        IntStream.range(0, 1000)
            .mapToObj(i -> "(a = %d AND s = 's%d')".formatted(i, i + 5000 * (i % 3)))
            .collect(Collectors.joining(" OR "));
    assertThat(count(chain)).isEqualTo(1000);
  }

  static void concurrentQueries() {
    SharedCache.clear();
    ExecutorService threads = Executors.newFixedThreadPool(32);
    try {
      IntStream.range(0, 32)
          .mapToObj(thread -> CompletableFuture.runAsync(() -> ask(thread), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
    }
  }

  private static void ask(int number) {
    assertThat(scalar("SELECT s FROM %s WHERE id = %d", TABLE, number)).isEqualTo("s" + number);
    assertThat(count("a = " + number)).isEqualTo(ROWS / 5000);
    assertThat(count("s = 's" + number + "'")).isEqualTo(1);
    assertThat(sql("SELECT id FROM %s WHERE id > %d ORDER BY s LIMIT 9", TABLE, number)).hasSize(9);
    assertThat(sql("SELECT b, max(s) FROM %s GROUP BY b", TABLE)).hasSize(7);
  }

  private static long count(String condition) {
    return (long) scalar("SELECT count(*) FROM " + TABLE + " WHERE " + condition);
  }
}
