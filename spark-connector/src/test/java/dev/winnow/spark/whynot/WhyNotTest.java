package dev.winnow.spark.whynot;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.spark.Profiles;
import dev.winnow.spark.catalog.Tables;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WhyNotTest {
  private static final String ROWS =
      "SELECT id, CAST(pmod(hash(id), 4000) AS INT) AS a, CAST(pmod(hash(id, 1), 4000) AS INT) AS b,"
          + " CAST(pmod(hash(id, 2), 20) AS INT) AS few, string(pmod(hash(id, 3), 100000)) AS code,"
          + " concat(hex(hash(id)), if(id = 77, ' zq Needle ', ' '), hex(hash(id, 4))) AS text,"
          + " array(hash(id), hash(id, 5)) AS list, map('k', hash(id)) AS pairs,"
          + " timestamp_seconds(abs(hash(id))) AS ts FROM range(0, 8000, 1, 1)";

  private final String table = freshTable();

  private void create(String properties) {
    sql(
        "CREATE TABLE %s TBLPROPERTIES (index_granularity = 128%s) AS %s",
        table, properties.isEmpty() ? "" : ", " + properties, ROWS);
  }

  private List<String> reasons(String filter) {
    return Profiles.steps("SELECT id FROM " + table + " WHERE " + filter).stream()
        .filter(row -> row.getString(1).startsWith("Why Not: "))
        .map(row -> row.<String>getAs("detail"))
        .toList();
  }

  /**
   * Checks the cause, and that the remedy runs as it is, keeps the answer and makes the filter
   * prune.
   */
  private void assertCured(String filter, String cause, String remedy) {
    String query = "SELECT id FROM " + table + " WHERE " + filter;
    String answer = Tables.rows(query);
    List<String> reasons = reasons(filter);
    assertThat(reasons).singleElement().asString().contains(cause, remedy);

    for (String statement : StringUtils.substringAfter(reasons.get(0), ". Run: ").split("; ", -1)) {
      sql(statement);
    }
    assertThat(reasons(filter)).isEmpty();
    List<Row> steps = Profiles.steps(query);
    assertThat(steps.get(steps.size() - 2).getLong(3)).isLessThan(steps.get(0).getLong(3) / 2);
    assertThat(Tables.rows(query)).isEqualTo(answer);
  }

  @Test
  void aColumnIsCalledByItsName() {
    sql("CREATE TABLE %s (id BIGINT, `größe` CHAR(20))", table);
    sql("INSERT INTO %s SELECT id, string(hash(id)) FROM range(0, 8000, 1, 1)", table);

    assertThat(Tables.text(Profiles.steps("SELECT id FROM " + table + " WHERE `größe` = '5'")))
        .contains("Why Not: (größe = 5", "CREATE INDEX IF NOT EXISTS `größe_bloom_filter`");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ""                                  | a = 2000                        | no index on a                        | USING bloom_filter (a)
      ""                                  | a BETWEEN 2000 AND 2400         | no index on a                        | CLUSTER BY (a)
      clustering_key = 'id'               | a BETWEEN 2000 AND 2400         | 9% of the rows                        | USING sorted (a) INCLUDE (id)
      clustering_key = 'id'               | few = 7                         | of the granules                      | USING bitmap (few)
      ""                                  | text LIKE '%Need%'              | no index on text                     | USING ngram (text)
      ""                                  | has_token(text, 'Needle')       | no index on text                     | USING token (text)
      ""                                  | text ILIKE '%nee%le%'           | lower(text) hides text               | USING ngram (lower(text))
      ""                                  | array_contains(list, hash(5L))  | no index on list                     | USING bloom_filter (list)
      ""                                  | pairs['k'] = hash(5L)           | pairs                                | USING bloom_filter
      clustering_key = 'a'                | a * 2 + 1 = 4001                | hides a from the layout              | USING bloom_filter
      clustering_key = 'code'             | concat(code, 'it''s') = '5'     | hides code from the layout           | USING bloom_filter
      ""                                  | a + b = 7 OR a - b = 3990       | OR across columns                    | a_b_bloom_filter2
      ""                                  | a = b                           | hides a, b                           | USING bitmap ((a = b))
      clustering_key = 'a,b'              | b = 2000                        | sorted by a first                    | USING bloom_filter (b)
      distribution_key = 'a,b', bucket_count = 4 | a = 2000                 | the query lists none for b           | USING bloom_filter (a)
      clustering_key = 'a'                | a = 5 OR b = 2000               | OR across columns                    | USING bloom_filter (b)
      """)
  void aRemedyRunsAsItIsAndMakesTheFilterPrune(
      String properties, String filter, String cause, String remedy) {
    create(properties);
    assertCured(filter, cause, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ALTER TABLE {t} ADD INDEX i a TYPE bloom_filter           | a = 2000             | i is not built, or is damaged, for 100% | MATERIALIZE INDEX i
      ALTER TABLE {t} ADD INDEX i a TYPE sorted                 | a = 2000             | i is not built                          | MATERIALIZE INDEX i
      ALTER TABLE {t} SET TBLPROPERTIES (bitmap_columns = 'few') | few = 7             | bitmap is not built                     | MATERIALIZE INDEX
      ALTER TABLE {t} CLUSTER BY (a)                            | a = 2000             | under an earlier layout                 | compact
      CREATE INDEX i ON {t} USING ngram (text)                  | text LIKE '%zq%'     | shorter than n = 3 of the index i       | OPTIONS (n = 2)
      CREATE INDEX i ON {t} USING token (text)                  | text LIKE '%Need%'   | no whole token                          | USING ngram
      CREATE INDEX i ON {t} USING bloom_filter (a)              | a > 3000             | cannot answer this kind of test       | CLUSTER BY (a)
      CREATE INDEX i ON {t} USING bloom_filter (few)            | few = 7              | only whole granules                     | CLUSTER BY (few)
      CREATE INDEX i ON {t} USING sorted (a, b)                 | b = 2000             | i begins with a                         | USING bloom_filter (b)
      """)
  void anIndexOrKeyThatIsThereButIdleIsNamed(
      String statement, String filter, String cause, String remedy) {
    create("");
    sql(statement.replace("{t}", table));
    assertCured(filter, cause, remedy);
  }

  @Test
  void someCausesHaveNoStatement() {
    create("clustering_key = 'code'");
    spark()
        .udf()
        .register("is_odd", (UDF1<Integer, Boolean>) a -> a % 2 == 1, DataTypes.BooleanType);

    assertThat(reasons("code = 123"))
        .singleElement()
        .asString()
        .contains("implicit cast", "code is STRING, and is compared as BIGINT");
    assertThat(reasons("CAST(code AS INT) = 123"))
        .singleElement()
        .asString()
        .contains("hides code", "Run: ");
    assertThat(reasons("a > 1000"))
        .singleElement()
        .asString()
        .contains("% of the rows")
        .doesNotContain("Run: ");
    assertThat(reasons("a <> 5"))
        .singleElement()
        .asString()
        .startsWith("It matches 100% of the rows");
    assertThat(reasons("is_odd(a) AND 10 / (b + 1) > 1 AND code = '123'"))
        .satisfiesExactly(
            first -> assertThat(first).contains("user-defined function"),
            second -> assertThat(second).contains("write it before"));
  }

  @Test
  void anIndexUnderAnotherTimeZoneIsToldApart() {
    create("");
    sql("CREATE INDEX i ON %s USING bitmap (hour(ts))", table);
    assertThat(reasons("hour(ts) = 3")).isEmpty();
    withSettings(
        Map.of("spark.sql.session.timeZone", "Asia/Tokyo"),
        () -> assertCured("hour(ts) = 3", "another time zone", "USING bitmap (hour(ts))"));
  }

  @Test
  void aSkewedBucketIsNamed() {
    sql(
        "CREATE TABLE %s TBLPROPERTIES (distribution_key = 'k', bucket_count = 8, index_granularity = 128)"
            + " AS SELECT id, if(id %% 4 = 0, hash(id) %% 1000, 0) AS k FROM range(8000)",
        table);
    Object neighbour =
        scalar("SELECT min(k) FROM %s WHERE k > 0 AND pmod(hash(k), 8) = pmod(hash(0), 8)", table);

    assertThat(reasons("k = 0"))
        .singleElement()
        .asString()
        .contains("bucket is skewed", "most have the wanted key");
    assertCured("k = " + neighbour, "most have other keys", "USING bloom_filter (k)");
  }

  @Test
  void filtersThatPruneOnlyTogetherOrThatSparkInfersHaveNoRow() {
    create("distribution_key = 'a,b', bucket_count = 4");
    assertThat(reasons("a = 2000 AND b = 2000")).isEmpty();
    sql("DROP TABLE %s", table);
    create("clustering_key = 'few,code'");
    assertThat(reasons("few = 7 AND code BETWEEN '50' AND '51'")).isEmpty();
    assertThat(
            Profiles.steps(
                "SELECT count(*) FROM %s x JOIN %1$s y ON x.code = y.text".formatted(table)))
        .noneMatch(row -> row.getString(1).startsWith("Why Not"));
    assertThat(reasons("code IS NOT NULL")).hasSize(1);
  }

  @Test
  void theOtherStepsStayAsTheyAre() {
    create("clustering_key = 'a'");
    List<Row> steps =
        Profiles.steps(
            "SELECT * FROM " + table + " WHERE a < 400 AND b = 2000 AND text LIKE '%Need%'");

    assertThat(steps)
        .extracting(row -> row.getString(1))
        .startsWith("table", "Cluster Filter")
        .endsWith("Why Not: (b = 2000)", "Why Not: contains(text, Need)", "read");
    assertThat(steps.subList(0, steps.size() - 1))
        .extracting(row -> row.getLong(3))
        .isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void aPathIsNamedThroughTheCatalog() {
    String path = freshPath().toString();
    spark().sql(ROWS).write().format("winnow").option("index_granularity", 128).save(path);
    spark().read().format("winnow").load(path).createOrReplaceTempView("why_not");
    String query = "SELECT id FROM why_not WHERE a BETWEEN 2000 AND 2400";

    List<Row> steps = Profiles.steps(query);
    for (String statement :
        StringUtils.substringAfter(steps.get(steps.size() - 2).getString(4), "Run: ")
            .split("; ", -1)) {
      sql(statement);
    }
    assertThat(Profiles.rowsRead(query)).isLessThan(2000);
  }
}
