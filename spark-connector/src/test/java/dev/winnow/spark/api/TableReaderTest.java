package dev.winnow.spark.api;

import static dev.winnow.api.Condition.anyOf;
import static dev.winnow.api.Condition.atLeast;
import static dev.winnow.api.Condition.between;
import static dev.winnow.api.Condition.contains;
import static dev.winnow.api.Condition.equal;
import static dev.winnow.api.Condition.greaterThan;
import static dev.winnow.api.Condition.in;
import static dev.winnow.api.Condition.isNotNull;
import static dev.winnow.api.Condition.isNull;
import static dev.winnow.api.Condition.lessThan;
import static dev.winnow.api.Condition.not;
import static dev.winnow.api.Condition.notEqual;
import static dev.winnow.api.Condition.startsWith;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.api.Condition;
import dev.winnow.api.Row;
import dev.winnow.api.TableReader;
import dev.winnow.format.store.FolderFileSystem;
import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableReaderTest {
  private static String create(String properties, String query) {
    String table = freshTable();
    sql("CREATE TABLE %s USING winnow TBLPROPERTIES (%s) AS %s", table, properties, query);
    return table;
  }

  private static String keyed(String orientation) {
    return "primary_key = 'id', bucket_count = 2, index_granularity = 64, orientation = '"
        + orientation
        + "'";
  }

  @ParameterizedTest
  @ValueSource(strings = {"column", "row", "row,column"})
  void valuesHaveTheTypesThatSparkGives(String orientation) {
    String table =
        create(
            keyed(orientation),
            """
        SELECT 7L id, true b, 1Y tiny, 2S small, 3 i, 1.5F f, 2.5D d, 12.34BD price,
          CAST(-1E25 AS DECIMAL(38,2)) wide, 'größe' s, X'00FF' bytes, DATE '1582-10-10' day,
          TIMESTAMP '1969-12-31 23:59:59.999999Z' ts, TIMESTAMP_NTZ '2026-01-02 03:04:05' ntz,
          INTERVAL '1-2' YEAR TO MONTH months, INTERVAL '-90' MINUTE span, array(1Y, NULL) list,
          map('k', 2S) pairs, named_struct('x', DATE '2026-01-01') point, string(NULL) nothing,
          parse_json('true') json""");
    TableReader reader = TableReader.open(location(table));
    Row row = reader.get(7).orElseThrow();

    assertThat(new ArrayList<>(row.toMap().values()).subList(0, 18))
        .containsExactly(
            7L,
            true,
            (byte) 1,
            (short) 2,
            3,
            1.5f,
            2.5,
            new BigDecimal("12.34"),
            new BigDecimal("-1E25").setScale(2),
            "größe",
            new byte[] {0, -1},
            LocalDate.of(1582, 10, 10),
            Instant.parse("1969-12-31T23:59:59.999999Z"),
            LocalDateTime.of(2026, 1, 2, 3, 4, 5),
            Period.of(1, 2, 0),
            Duration.ofMinutes(-90),
            Arrays.asList((byte) 1, null),
            Map.of("k", (short) 2));
    assertThat(row.get("POINT", Row.class).get("x")).isEqualTo(LocalDate.of(2026, 1, 1));
    assertThat(row.get("nothing", String.class)).isNull();
    assertThat(row.get("json", Row.class).get("value")).isEqualTo(new byte[] {4});
    assertThat(reader.scan()).containsExactly(row);
    assertThat(reader.select("point", "pairs", "json").scan(isNotNull("point"))).hasSize(1);
    for (String column : row.columns().subList(0, 16)) {
      assertThat(reader.scan(equal(column, row.get(column)))).as(column).hasSize(1);
      assertThat(reader.scan(greaterThan(column, row.get(column)))).as(column).isEmpty();
    }
    assertThat(reader.select("Point.X", "bytes").get(7L).orElseThrow())
        .hasToString("{point.x=2026-01-01, bytes=00ff}");
  }

  @Test
  void conditionsMeanWhatTheyDoInSql() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (id BIGINT, n INT, d DOUBLE, p DECIMAL(30,1), c CHAR(4), s STRING, ts TIMESTAMP, a ARRAY<INT>) USING winnow TBLPROPERTIES (%s)",
        table, keyed("row,column"));
    sql(
        """
        INSERT INTO %s SELECT id, nullif(id %% 7, 3), element_at(array(0D, -0D, double('NaN'), 1D, NULL), int(id %% 5) + 1),
          id / 2, string(id %% 20), nullif(concat('n', id %% 30), 'n1'), timestamp_micros(id), if(id %% 2 = 0, array(1), NULL)
        FROM range(500)""",
        table);
    Map<String, Condition> cases = new LinkedHashMap<>();
    cases.put("n <> 2", notEqual("N", 2L));
    cases.put("n = 2.5", equal("n", 2.5));
    cases.put("n <> 2.5", notEqual("n", 2.5));
    cases.put("n < 2.5 OR n >= 5.5", lessThan("n", 2.5f).or(atLeast("n", new BigDecimal("5.5"))));
    cases.put(
        "n IS NOT NULL",
        between("n", new BigDecimal("-1E999999999"), new BigDecimal("1E999999999")));
    cases.put("n > 0", atLeast("n", new BigDecimal("1E-999999999")));
    cases.put("NOT (n IN (1, 2) AND s IS NULL)", not(in("n", List.of(1, 2)).and(isNull("s"))));
    cases.put("d = 0", equal("d", 0));
    cases.put("d > -0D", greaterThan("d", -0.0));
    cases.put("d = double('NaN')", equal("d", Double.NaN));
    cases.put("p BETWEEN 3.25 AND 9", between("p", 3.25, 9));
    cases.put("c = '7' OR c = '11      '", equal("c", "7").or(equal("c", "11      ")));
    cases.put(
        "NOT startswith(s, 'n2') AND contains(s, '1')",
        not(startsWith("s", "n2")).and(contains("s", "1")));
    cases.put(
        "id > 9", atLeast("ts", Instant.ofEpochSecond(0, 9001).atOffset(ZoneOffset.ofHours(3))));
    cases.put("a IS NOT NULL", isNotNull("a"));
    cases.put(
        "id < 300",
        IntStream.range(0, 300)
            .mapToObj(id -> equal("id", id))
            .reduce(Condition::or)
            .orElseThrow());
    cases.put("false", anyOf(List.of()).or(in("n", List.of())));
    TableReader ids = TableReader.open(location(table)).select("id");
    cases.forEach(
        (where, condition) ->
            assertThat(ids.scan(condition).map(row -> row.get("id")).toList())
                .as(where)
                .containsExactlyInAnyOrderElementsOf(
                    sql("SELECT id FROM %s WHERE %s", table, where).stream()
                        .map(row -> row.get(0))
                        .toList()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"column", "row", "row,column"})
  void threadsThatShareAReaderSeeEachCommitWhole(String orientation) throws Exception {
    String table =
        create(
            keyed(orientation) + ", on_conflict = 'update'",
            "SELECT id, 0 a, 0 b, 0 c FROM range(2000)");
    TableReader reader = TableReader.open(location(table));
    AtomicInteger committed = new AtomicInteger();
    ExecutorService pool = Executors.newFixedThreadPool(3);
    try {
      Callable<Integer> lookups =
          () -> {
            int count = 0;
            for (int least = 0; least < 2; Thread.sleep(1)) {
              least = committed.get();
              Row row = reader.get(count++ * 10 % 2000).orElseThrow();
              assertThat(row.get("a", Integer.class))
                  .isGreaterThanOrEqualTo(least)
                  .isEqualTo(row.get("c"));
            }
            return count;
          };
      List<Future<Integer>> threads = Stream.generate(() -> pool.submit(lookups)).limit(3).toList();
      for (int round = 1; round <= 2; round++) {
        sql("INSERT INTO %s SELECT id, %d, 0, %d FROM range(0, 2000, 10)", table, round, round);
        committed.set(round);
      }
      for (Future<Integer> thread : threads) {
        assertThat(thread.get()).isPositive();
      }
    } finally {
      pool.shutdownNow();
    }
    try (Stream<Row> before = reader.scan()) {
      sql("DELETE FROM %s WHERE id = 11", table);
      sql("ALTER TABLE %s ADD COLUMN added STRING", table);
      assertThat(before).hasSize(2000);
    }
    assertThat(reader.get(11)).isEmpty();
    assertThat(reader.get(12.5)).isEmpty();
    assertThat(reader.get(12).orElseThrow()).hasToString("{id=12, a=0, b=0, c=0, added=null}");
  }

  @Test
  void mistakesNameTheCauseAndTheWayOut() {
    String table = freshTable();
    sql(
        "CREATE TABLE %s (code CHAR(3), day DATE, name STRING COLLATE UTF8_LCASE, tags ARRAY<INT>) USING winnow TBLPROPERTIES (primary_key = 'code,day', orientation = 'row')",
        table);
    TableReader reader = TableReader.open(location(table));
    LocalDate day = LocalDate.of(2026, 1, 1);
    assertThat(reader.get("a", day)).isEmpty();
    sql("INSERT INTO %s VALUES ('a', DATE '2026-01-01', 'x', NULL)", table);
    assertThat(reader.primaryKey()).containsExactly("code", "day");
    assertThat(reader.columns()).containsExactly("code", "day", "name", "tags");
    Row row = reader.get("a", java.sql.Date.valueOf(day)).orElseThrow();

    assertThatThrownBy(() -> reader.get("a"))
        .hasMessageContaining("[code, day], so get takes 2 values, not 1");
    assertThatThrownBy(() -> reader.get("a", null)).hasMessageContaining("\"day\" is never null");
    assertThatThrownBy(() -> reader.get("a", "2026-01-01"))
        .hasMessageContaining("\"day\" takes a LocalDate, not the String");
    assertThatThrownBy(() -> reader.select("nme"))
        .hasMessageContaining("no column \"nme\"; choose among code, day");
    assertThatThrownBy(() -> reader.select("tags.element")).hasMessageContaining("inside an array");
    assertThatThrownBy(() -> reader.scan(equal("name", "X")))
        .hasMessageContaining("only Spark can compare");
    assertThatThrownBy(() -> reader.scan(equal("tags", 1)))
        .hasMessageContaining("test it for null");
    assertThatThrownBy(() -> reader.scan(contains("day", "1")))
        .hasMessageContaining("holds no text");
    assertThatThrownBy(() -> equal("day", null)).hasMessageContaining("use isNull");
    assertThatThrownBy(() -> Stream.iterate(isNull("day"), Condition::not).limit(999).toList())
        .hasMessageContaining("200 deep");
    assertThatThrownBy(() -> row.get("day", String.class))
        .hasMessageContaining("holds a java.time.LocalDate");
    assertThatThrownBy(() -> TableReader.open(location(table).getParent()))
        .hasMessageContaining("no Winnow table at");
    assertThatThrownBy(() -> TableReader.open(location(create("a = 1", "SELECT 1 id"))).get(1))
        .hasMessageContaining("no primary key; scan it");
  }

  @Test
  void aScanThatASortedIndexCoversReadsNoDataFile() throws IOException {
    String table = create(keyed("column"), "SELECT id, id * 7 % 3000 k FROM range(3000)");
    sql("CREATE INDEX by_k ON %s USING sorted (k) INCLUDE (id)", table);
    sql("DELETE FROM %s WHERE id = 2", table);
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(location(table).resolve("data"), "*.parquet")) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    assertThatThrownBy(() -> TableReader.open(location(table)).scan().toList())
        .hasMessageContaining(".parquet");

    assertThat(TableReader.open(location(table)).scan(in("k", List.of(7, 14, 21))))
        .extracting(row -> row.get("id"))
        .containsExactlyInAnyOrder(1L, 3L);
  }

  @Test
  void aTableOnAnotherFileSystemOpensWithItsSettings() {
    Map<String, String> settings = FolderFileSystem.settings("hdfs", SharedSpark.freshPath());
    SharedSpark.withSettings(
        settings,
        () ->
            sql(
                "CREATE TABLE %s USING winnow LOCATION 'hdfs:/remote-rows' TBLPROPERTIES (%s) AS SELECT id, -id v FROM range(3000)",
                freshTable(), keyed("row")));
    assertThat(TableReader.open("hdfs:/remote-rows", settings).get(2999).orElseThrow().get("v"))
        .isEqualTo(-2999L);
  }

  @Test
  void publicSignaturesNameNoTypeThatTheBundleRelocates() {
    for (Class<?> type : List.of(TableReader.class, Row.class, Condition.class)) {
      assertThat(Arrays.stream(type.getMethods()).map(java.lang.reflect.Method::toGenericString))
          .noneMatch(text -> text.matches(".*[ (<,](org\\.|com\\.|dev\\.winnow\\.(?!api)).*"));
    }
  }
}
