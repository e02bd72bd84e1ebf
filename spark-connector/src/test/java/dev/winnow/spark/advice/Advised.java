package dev.winnow.spark.advice;

import static dev.winnow.spark.Profiles.rowsRead;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;

/** Asks for advice, follows it and measures what queries read. */
public final class Advised {
  /** Ids are scattered, times rise, and a few messages hold a rare word. */
  public static final String EVENTS =
      """
      SELECT xxhash64(id) AS id, pmod(xxhash64(id, 1), 1000) AS account,
        timestamp_seconds(1767225600 + id * 10) AS ts, pmod(xxhash64(id, 2), 100000) AS amount,
        IF(pmod(xxhash64(id, 3), 20000) = 0, 503, 200) AS status, concat('User', hex(xxhash64(id, 4))) AS email,
        concat('served ', pmod(xxhash64(id, 5), 30000), IF(id % 40000 = 7, ' with OverflowFault', '')) AS message
      FROM range(0, 120000, 1, 2)
      """;

  private Advised() {}

  public static String events() {
    String table = SharedSpark.freshTable();
    sql("CREATE TABLE " + table + " AS " + EVENTS);
    return table;
  }

  /** From the history, if no query is given. */
  public static List<Row> advice(String table, String... queries) {
    return spark()
        .sql(
            "CALL winnow.system.recommend_ddl(table => :t%s)"
                .formatted(queries.length == 0 ? "" : ", queries => :q"),
            Map.<String, Object>of("t", table, "q", queries))
        .collectAsList();
  }

  public static List<String> statements(List<Row> advice) {
    return advice.stream().map(row -> row.getString(0)).toList();
  }

  public static void follow(List<Row> advice) {
    statements(advice).forEach(SharedSpark::sql);
  }

  /**
   * Follows the advice for one query, and checks its figures, the answer, and that none is left.
   */
  static List<String> followed(String table, String query) {
    List<Row> answer = sql(query);
    long before = rowsRead(query);
    List<Row> advice = advice(table, query);
    assertThat(advice).as(query).isNotEmpty();
    follow(advice);
    long after = rowsRead(query);
    assertThat(after).as("%s", advice).isLessThan(before / 3);
    assertNear(advice.get(0).getLong(2), before, advice);
    assertNear(advice.get(0).getLong(3), after, advice);
    assertThat(sql(query)).containsExactlyInAnyOrderElementsOf(answer);
    assertThat(advice(table, query)).as("after %s", advice).isEmpty();
    return statements(advice);
  }

  public static void assertNear(long estimate, long read, List<Row> advice) {
    assertThat(estimate).as("%s", advice).isBetween(read / 3, read * 3);
  }
}
