package dev.winnow.spark.catalyst.filter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.value.Value;
import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTranslatorTest {
  private static final Samples SAMPLES =
      new Samples(
          """
          SELECT i, CAST(d AS DOUBLE) d, CAST(d AS FLOAT) f, s, s COLLATE UTF8_LCASE AS c,
            CAST(i AS DECIMAL(25, 2)) w, i > 0 AS b, date_add(DATE'1970-01-01', i * 183) AS day,
            IF(i = 0, NULL, named_struct('x', i, 'y', s)) n, IF(i = 2, NULL, array(i, 1)) a,
            map('k', i) m
          FROM VALUES (NULL, NULL, NULL), (0, '0.0', ''), (1, '-0.0', 'ab'), (-1, 'NaN', 'AB'),
            (2, 'Infinity', 'a%b_c'), (3, '-1.5', CAST(X'61FF62' AS STRING)), (-2, '0.1', 'a🌾b'),
            (4, NULL, 'xaby'), (NULL, '2', 'ab ') AS x(i, d, s)
          """);

  private static final List<String> ON_COLUMNS =
      List.of(
          "i = 1",
          "1 < i",
          "i <= 2",
          "i <=> 1",
          "i IS NULL",
          "i IN (1, 3)",
          "i IN (1, NULL)",
          "i IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, NULL)",
          "i IN (1L, 5000000000L)",
          "d = 0",
          "d < 0",
          "d <= -0.0D",
          "d > -0.0D",
          "d >= 0",
          "d = double('NaN')",
          "isnan(d)",
          "isnan(f)",
          "d IN (0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, double('NaN'))",
          "f = 0.1D",
          "f > 0.1F",
          "w > -1.5",
          "w IN (1, -2)",
          "b",
          "b <=> false",
          "s >= 'ab'",
          "s LIKE 'a%'",
          "s LIKE '%b'",
          "contains(s, 'ab')",
          "s LIKE ANY ('x%', '%b')",
          "n IS NULL",
          "n.x > 1",
          "n.y IS NULL",
          "a IS NULL",
          "c IS NULL");

  private static final List<String> COMPUTED =
      List.of(
          "s LIKE 'a_b'",
          "s LIKE 'a\\\\%b\\\\_c'",
          "s LIKE '%a%b%'",
          "s LIKE 'a\uFFFDb'",
          "s LIKE 'a!%%' ESCAPE '!'",
          "s ILIKE 'A_%'",
          "s NOT LIKE ALL ('a_', NULL)",
          "s RLIKE 'b$'",
          "c = 'ab'",
          "c > 'aa'",
          "startswith(c, 'a')",
          "c IN ('Ab', 'x')",
          "i % 2 = 0",
          "i < d",
          "i + 1 > n.x",
          "w * 2 > i",
          "length(s) = 3",
          "substr(s, 1, 2) IN ('ab', '')",
          "year(day) = 1970",
          "year(day) <> 1969",
          "trunc(day, 'MM') > DATE'1970-07-01'",
          "array_contains(a, 3)",
          "arrays_overlap(a, array(4, NULL))",
          "a[0] = 3",
          "m['k'] = 1",
          "map_contains_key(m, 'k')",
          "exists(a, e -> e > i)",
          "(i > 0) IS NULL",
          "IF(b, s = 'ab', d > 0)",
          "i <> 0 AND 6 / i > 2",
          "i = 0 OR 6 % i = 0",
          "get_json_object(to_json(n), '$.x') = '1'");

  static Stream<String> predicates() {
    return Stream.concat(ON_COLUMNS.stream(), COMPUTED.stream());
  }

  @ParameterizedTest
  @MethodSource("predicates")
  void filterPassesTheRowsThatSparkKeepsUnderEveryNegation(String predicate) {
    for (String form : List.of("%s", "NOT (%s)", "(%s) IS NOT TRUE", "(%s) IS NOT FALSE")) {
      assertSameRows(SAMPLES, form.formatted(predicate));
    }
  }

  @Test
  void comparisonsWithConstantsNeedNoExpression() {
    for (String predicate : ON_COLUMNS) {
      assertThat(SAMPLES.filter("NOT (" + predicate + ")").leaves().map(Filter.Leaf::term).toList())
          .as(predicate)
          .allMatch(term -> term instanceof Term.Column || predicate.contains("ANY"));
    }
  }

  @Test
  void randomCombinationsKeepThreeValuedLogic() {
    Random random = new Random(5);
    for (int i = 0; i < 150; i++) {
      assertSameRows(SAMPLES, combination(random, 3));
    }
  }

  private static String combination(Random random, int depth) {
    if (depth == 0) {
      List<String> leaves = random.nextInt(4) == 0 ? COMPUTED : ON_COLUMNS;
      return leaves.get(random.nextInt(leaves.size()));
    }
    List<String> forms =
        List.of("(%s) AND (%s)", "(%s) OR (%s)", "NOT (%s)", "(%s) IS NOT TRUE", "(%s) IS FALSE");
    return forms
        .get(random.nextInt(forms.size()))
        .formatted(combination(random, depth - 1), combination(random, depth - 1));
  }

  @Test
  void generalLikeImpliesItsPlainPieces() {
    assertThat(SAMPLES.filter("s LIKE 'ab%c\\\\_d_e'").leaves().toList())
        .filteredOn(Filter.Match.class::isInstance)
        .extracting(leaf -> ((Filter.Match) leaf).pattern())
        .containsExactly(
            new TextPattern(TextPattern.Place.START, Value.of("ab")),
            new TextPattern(TextPattern.Place.ANYWHERE, Value.of("c_d")),
            new TextPattern(TextPattern.Place.END, Value.of("e")));
  }

  @Test
  void yearImpliesItsRangeOfDays() {
    Filter.In implied = (Filter.In) SAMPLES.filter("year(day) = 1971").conjuncts().get(0);

    assertThat(implied.term().name()).isEqualTo("day");
    assertThat(implied.values()).isEqualTo(ValueSet.between(Value.of(365), Value.of(729)));
  }

  /** St John's put its clocks back from 00:01 to 23:01, so a date came twice. */
  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/St_Johns", "America/Sao_Paulo", "Asia/Kathmandu"})
  void impliedRangesOfTimestampsHoldAcrossClockChanges(String zone) {
    SharedSpark.withSettings(
        Map.of("spark.sql.session.timeZone", zone),
        () -> {
          Samples moments =
              new Samples(
                  "SELECT timestamp_seconds(1162089000 + (id - 60) * 1800 + 30) ts FROM range(500)");
          for (String predicate :
              List.of(
                  "CAST(ts AS DATE) IN (DATE'2006-10-29', DATE'2006-11-05')",
                  "CAST(ts AS DATE) IN (DATE'2006-10-28', DATE'2006-11-04')",
                  "date_trunc('day', ts) >= TIMESTAMP'2006-10-29 00:00:00'",
                  "date_trunc('hour', ts) < TIMESTAMP'2006-10-29 00:00:00'",
                  "trunc(ts, 'MM') = DATE'2006-11-01'",
                  "unix_seconds(ts) > 1162089030")) {
            assertSameRows(moments, predicate);
            assertThat(((Filter.In) moments.filter(predicate).conjuncts().get(0)).term().name())
                .isEqualTo("ts");
          }
        });
  }

  @Test
  void longChainsNeedNoDeepStack() {
    Expression column = SAMPLES.expression("i");
    Expression chain = Literal.FalseLiteral();
    for (int value = 0; value < 50_000; value++) {
      chain = new Or(chain, new EqualTo(column, new Literal(2 * value, DataTypes.IntegerType)));
    }

    Filter filter = new FilterTranslator(SAMPLES.schema()).translate(chain);

    assertThat(((Filter.In) filter).values().rangeCount()).isEqualTo(50_000);
  }

  @Test
  void neitherRandomValuesNorUsersCodeAreTranslated() {
    SharedSpark.spark()
        .udf()
        .register(
            "is_odd",
            (org.apache.spark.sql.api.java.UDF1<Integer, Boolean>) i -> i % 2 == 1,
            DataTypes.BooleanType);

    assertThat(SAMPLES.filter("i > rand()")).isNull();
    assertThat(SAMPLES.filter("i = 1 OR spark_partition_id() = 0")).isNull();
    assertThat(SAMPLES.filter("is_odd(i)")).isNull();
    assertThat(SAMPLES.filter("reflect('java.lang.String', 'valueOf', i) = '1'")).isNull();
  }

  private static void assertSameRows(Samples samples, String predicate) {
    Expression expression = samples.expression(predicate);
    Filter filter = new FilterTranslator(samples.schema()).translate(expression);
    if (filter == null) {
      assertThat(expression.references().isEmpty()).as("%s is translated", predicate).isTrue();
      return;
    }
    assertThat(samples.passes(filter))
        .as(predicate)
        .isEqualTo(samples.expected(expression).stream().map(Boolean.TRUE::equals).toList());
  }
}
