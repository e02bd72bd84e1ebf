package dev.winnow.spark.index;

import static dev.winnow.spark.Profiles.rowsRead;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.SharedSpark;
import java.util.Map;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind gives the answers of an unpruned table, and reads few rows to do so. */
class IndexQueryTest {
  private static final int ROWS = 20_000;
  private static final String DATA =
      """
      SELECT id, hex(xxhash64(id)) AS trace, concat('User', xxhash64(id, 1), '@Example.com') AS email,
        array(xxhash64(id, 2), NULL) AS tags, map(concat('k', xxhash64(id, 3)), xxhash64(id, 4)) AS m,
        named_struct('zip', xxhash64(id, 5)) AS address, CAST(id DIV 1000 AS STRING) AS age,
        IF(id = 7000, 'NaN', IF(id = 9000, '-0.0', CAST(xxhash64(id) AS STRING)))::DOUBLE AS score,
        IF(id = 12345, 'Rare', concat('v', id %% 7)) COLLATE UTF8_LCASE AS label,
        IF(id = 4321, '错误 disk_full 100%% at 10.0.0.1:80', concat('request ', id %% 50, ' ok')) AS message,
        IF(id = 15000, 'disk timeout at 10.0.0.99', concat('line ', id %% 50)) AS line
      FROM range(0, %d, 1, 1)"""
          .formatted(ROWS);

  private static String table;
  private static String reference;

  @BeforeAll
  static void load() {
    table = SharedSpark.freshTable();
    reference = SharedSpark.reference(DATA);
    sql(
        """
        CREATE TABLE %s (id BIGINT, trace STRING, INDEX by_trace trace TYPE bloom_filter(0.01), email STRING,
          tags ARRAY<BIGINT>, m MAP<STRING, BIGINT>, address STRUCT<zip: BIGINT, index: INT>, age STRING, score DOUBLE,
          label STRING COLLATE UTF8_LCASE, message STRING, line STRING,
          INDEX mail lower(email) TYPE ngrambf_v1(5, 256, 2, 0), INDEX by_tag tags TYPE bloom_filter,
          INDEX by_entry m TYPE bloom_filter, INDEX by_zip address.zip TYPE bloom_filter GRANULARITY 2,
          INDEX years (CAST(age AS INT), id * 2) TYPE minmax, INDEX by_score score TYPE bloom_filter,
          INDEX labels label TYPE set(10), INDEX grams message TYPE ngram(2), INDEX words line TYPE tokenbf_v1(256, 2, 0),
          INDEX sizes length(message) TYPE bitmap)
        USING winnow TBLPROPERTIES (clustering_key = 'id', bitmap_columns = '', index_granularity = 500)""",
        table);
    sql("ALTER TABLE %s DROP COLUMN address.index", table);
    sql("INSERT INTO %s %s", table, DATA);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          by_trace | 500 | trace = hex(xxhash64(77L))
          by_trace | 1000 | trace IN (hex(xxhash64(77L)), hex(xxhash64(9000L)), 'ABCD')
          mail | 500 | LOWER(Email) = concat('user', xxhash64(5L, 1), '@example.com')
          mail | 500 | email ILIKE concat('%ER', xxhash64(5L, 1), '_ex%')
          by_tag | 500 | array_contains(tags, xxhash64(600L, 2))
          by_entry | 500 | m[concat('k', xxhash64(600L, 3))] = xxhash64(600L, 4)
          by_entry | 500 | map_contains_key(m, concat('k', xxhash64(600L, 3)))
          by_entry | 500 | array_contains(map_values(m), xxhash64(600L, 4))
          by_zip | 1000 | address.zip = xxhash64(600L, 5)
          years | 2000 | CAST(age AS INT) BETWEEN 9 AND 10
          years | 500 | id * 2 = 600
          by_score | 500 | score = double('NaN')
          by_score | 500 | score = 0.0
          labels | 500 | label = 'RARE'
          labels | 500 | label LIKE '%AR%'
          grams | 500 | message LIKE '%错误%'
          grams | 500 | message LIKE '%k!_full 1_0!%%' ESCAPE '!'
          grams | 500 | endswith(message, ':80')
          words | 500 | has_token(line, 'timeout')
          words | 500 | hasToken(line, '10.0.0.99')
          words | 500 | line LIKE '%sk timeout a%'
          sizes | 500 | length(message) > 20
          words | 1000 | has_token(line, 'disk') OR trace = hex(xxhash64(77L))
          grams | 1000 | contains(message, 'disk') AND id > 100 OR id = 19000
          """)
  void anIndexNarrowsTheRead(String index, long mostRows, String predicate) {
    String query = "SELECT id, trace FROM {t} WHERE " + predicate;
    SharedSpark.assertSameRows(query, table, reference);
    assertThat(SharedSpark.on(table, query).collectAsList()).isNotEmpty();
    assertThat(SharedSpark.explain("%s", query.replace("{t}", table)))
        .contains("Index Filter: " + index);
    assertThat(rowsRead(query.replace("{t}", table))).isLessThanOrEqualTo(mostRows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "message LIKE '%误%'", "line LIKE '%imeou%'", "NOT has_token(line, 'line')",
            "has_token(line, 'time')",
        "has_token(line, CAST(id % 50 AS STRING))", "NOT array_contains(tags, 5)", "trace <> 'A'",
            "m['none'] IS NULL"
      })
  void whatNoIndexDecidesIsStillRight(String predicate) {
    SharedSpark.assertSameRows(
        "SELECT count(*), sum(id) FROM {t} WHERE " + predicate, table, reference);
  }

  @Test
  void settingsThatDoNotBearOnAnExpressionLeaveItsIndexInUse() {
    SharedSpark.withSettings(
        Map.of(
            "spark.sql.binaryOutputStyle", "UTF-8", "spark.sql.legacy.timeParserPolicy", "LEGACY"),
        () ->
            assertThat(
                    SharedSpark.explain(
                        "SELECT id FROM %s WHERE m['k'] = 5 OR lower(email) = 'someone'", table))
                .contains("Index Filter: by_entry", "Index Filter: mail"));
  }

  @Test
  void hasTokenWorksWithoutATable() {
    assertThat(SharedSpark.spark().sql("SELECT has_token('a', 'b')").columns())
        .containsExactly("has_token(a, b)");
    assertThat(
            sql(
                "SELECT has_token('a bc', 'bc'), hasToken('a bc', 'b'), has_token(NULL, 'a'), has_token('A' COLLATE UTF8_LCASE, 'a')"))
        .containsExactly(RowFactory.create(true, false, null, false));
  }

  @Test
  void anExpressionThatFailsOnSomeRowsFailsNoWrite() {
    String risky = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (id BIGINT, age STRING, INDEX years CAST(age AS INT) TYPE minmax) USING winnow TBLPROPERTIES (index_granularity = 100, clustering_key = 'id', bitmap_columns = '')",
        risky);
    sql(
        "INSERT INTO %s SELECT id, IF(id = 550, 'old', CAST(id AS STRING)) FROM range(1000)",
        risky);
    String query =
        "SELECT id FROM " + risky + " WHERE age <> 'old' AND CAST(age AS INT) IN (5, 551)";
    assertThat(sql(query))
        .containsExactlyInAnyOrder(RowFactory.create(5L), RowFactory.create(551L));
    assertThat(rowsRead(query)).isEqualTo(200);
    SharedSpark.withSettings(
        Map.of("spark.sql.ansi.enabled", "false"),
        () ->
            assertThat(
                    SharedSpark.scalar("SELECT id FROM %s WHERE CAST(age AS INT) IS NULL", risky))
                .isEqualTo(550L));
  }

  @Test
  void anExpressionKeepsTheTimeZoneThatItWasDeclaredIn() {
    String times = SharedSpark.freshTable();
    String query = "SELECT min(id) FROM " + times + " WHERE hour(ts) = 9";
    inZone(
        "Asia/Tokyo",
        () ->
            sql(
                "CREATE TABLE %s (id BIGINT, ts TIMESTAMP, INDEX hours hour(ts) TYPE set) USING winnow TBLPROPERTIES (index_granularity = 60, clustering_key = 'id')",
                times));
    inZone(
        "UTC",
        () -> {
          sql("INSERT INTO %s SELECT id, timestamp_seconds(id * 60) FROM range(1440)", times);
          assertThat(SharedSpark.scalar(query)).isEqualTo(540L);
          assertThat(SharedSpark.explain(query)).doesNotContain("Index Filter");
        });
    inZone(
        "Asia/Tokyo",
        () -> {
          assertThat(SharedSpark.scalar(query)).isEqualTo(0L);
          assertThat(rowsRead(query)).isLessThanOrEqualTo(60);
        });
  }

  @Test
  void anExpressionIsComputedUnderItsOwnSettingsWhoeverWrites() {
    String texts = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (tags ARRAY<STRING>, INDEX shown CAST(tags AS STRING) TYPE set) USING winnow",
        texts);
    String query = "SELECT count(*) FROM " + texts + " WHERE CAST(tags AS STRING) = ";
    SharedSpark.withSettings(
        Map.of("spark.sql.legacy.castComplexTypesToString.enabled", "true"),
        () -> {
          sql("INSERT INTO %s VALUES (array('a', NULL))", texts);
          assertThat(SharedSpark.scalar(query + "'[a,]'")).isEqualTo(1L);
        });
    assertThat(SharedSpark.scalar(query + "'[a, null]'")).isEqualTo(1L);
    assertThat(rowsRead(query + "'[a,]'")).isZero();
  }

  @Test
  void minmaxFindsTwoKeysOfAMillionRowsInOneGranule() {
    String keys = SharedSpark.freshTable();
    sql(
        "CREATE TABLE %s (id INT, key_i INT, INDEX key_i_idx key_i TYPE minmax GRANULARITY 1) USING winnow TBLPROPERTIES (clustering_key = 'id')",
        keys);
    sql("INSERT INTO %s SELECT id, id FROM range(1000000)", keys);
    String query = "SELECT id FROM " + keys + " WHERE key_i IN (200, 700)";
    assertThat(sql(query)).hasSize(2);
    assertThat(rowsRead(query)).isLessThanOrEqualTo(1024);
  }

  private static void inZone(String zone, Runnable body) {
    SharedSpark.withSettings(Map.of("spark.sql.session.timeZone", zone), body);
  }
}
