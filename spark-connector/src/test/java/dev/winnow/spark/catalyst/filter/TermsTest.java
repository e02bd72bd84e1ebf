package dev.winnow.spark.catalyst.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.SharedSpark;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TermsTest {
  private static final String ROWS =
      """
      SELECT IF(id % 7 = 0, NULL, CAST(id - 20 AS INT)) i, id * 1000000007 l,
        CAST((id - 30) / 8 AS DECIMAL(12, 2)) p, CAST(id / 64 - 0.3 AS DECIMAL(38, 10)) w,
        IF(id % 5 = 0, NULL, concat(repeat('a', CAST(id % 23 AS INT)), repeat('é', CAST(id % 3 AS INT)))) s, array(id, 3) a,
        IF(id % 4 = 0, NULL, map('k', named_struct('n', id, 'o', array(string(id))))) m
      FROM range(""";
  private static final Samples FEW = new Samples(ROWS + "60)");
  private static final Samples MANY = new Samples(ROWS + "21000)");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "i + 7",
        "l - i",
        "i * i",
        "l % 11",
        "i % -3",
        "p * (1 - p) * (1 + p)",
        "p + 999999",
        "w * p",
        "w + i",
        "w * w",
        "CAST(p AS DECIMAL(20, 5))",
        "CAST(p AS INT)",
        "CAST(i AS DECIMAL(9, 1))",
        "try_multiply(l, l)",
        "try_cast(l AS INT)",
        "p >= i",
        "i < l",
        "i = p",
        "length(s)",
        "upper(s)",
        "size(m)",
        "size(a) > i",
        "m['k'].n + 1",
        "array_contains(m['k'].o, '7')",
        "exists(map_values(m), e -> e.n > 9)",
        "i / 3",
        "p / 7",
        "concat(s, i)",
        "aggregate(a, 0L, (sum, e) -> sum + e * 2)",
        "pmod(hash(s, l), 10) + 1"
      })
  void evaluatorGivesSparksValuesOnFewRowsAndOnMany(String sql) {
    for (Samples samples : List.of(FEW, MANY)) {
      Expression expression = samples.expression(sql);
      Term term = SerializationUtils.clone(new Terms(samples.schema()).of(expression));

      assertThat(samples.values(term, expression.dataType()))
          .isEqualTo(samples.expected(expression));
    }
  }

  @Test
  void theSizeOfNullIsNegativeOutsideAnsiMode() {
    SharedSpark.withSettings(
        Map.of("spark.sql.ansi.enabled", "false"),
        () -> {
          Expression size = FEW.expression("size(m)");
          assertThat(FEW.values(new Terms(FEW.schema()).of(size), size.dataType()))
              .isEqualTo(FEW.expected(size))
              .contains(-1);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "l * l, ARITHMETIC_OVERFLOW",
    "i + 2147483640, ARITHMETIC_OVERFLOW",
    "l % i, REMAINDER_BY_ZERO",
    "CAST(l AS INT), CAST_OVERFLOW"
  })
  void evaluatorRaisesSparksErrors(String sql, String condition) {
    Expression expression = FEW.expression(sql);
    Term term = new Terms(FEW.schema()).of(expression);

    assertThatThrownBy(() -> FEW.values(term, expression.dataType()))
        .isInstanceOfSatisfying(
            SparkThrowable.class, error -> assertThat(error.getCondition()).isEqualTo(condition));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/St_Johns", "Asia/Kathmandu"})
  void clockFunctionsGiveSparksValuesNearAndFarFromAChangeOfTheClocks(String zone) {
    for (long second : List.of(1162089000L, 1150000000L, -4000000000L)) {
      SharedSpark.withSettings(
          Map.of("spark.sql.session.timeZone", zone),
          () -> {
            Samples samples =
                new Samples(
                    "SELECT IF(id = 9, NULL, timestamp_seconds(%d + (id - 99) * 997.5)) ts, CAST(ts AS TIMESTAMP_NTZ) local FROM range(200)"
                        .formatted(second));
            for (String sql :
                List.of(
                    "to_date(ts)",
                    "hour(ts) + 1",
                    "year(ts) * 100 + weekofyear(ts)",
                    "dayofweek(local)",
                    "hour(local)",
                    "date_trunc('day', ts)",
                    "date_trunc('hour', ts)",
                    "date_trunc('minute', ts)")) {
              Expression expression = samples.expression(sql);
              Term term = new Terms(samples.schema()).of(expression);

              assertThat(samples.values(term, expression.dataType()))
                  .isEqualTo(samples.expected(expression));
            }
          });
    }
  }

  @Test
  void identityIgnoresNamesButNotOperationsOrSettings() {
    String key = key("SELECT 'x' email, now() ts", "lower(email)");

    assertThat(key("SELECT 'x' address, now() ts", "lcase(address)")).isEqualTo(key);
    assertThat(key("SELECT 'x' email, now() ts", "upper(email)")).isNotEqualTo(key);
    assertThat(key("SELECT now() ts, 'x' email", "lower(email)")).isNotEqualTo(key);
    assertThat(key("SELECT array(1) a", "exists(a, x -> x > 1)"))
        .isEqualTo(key("SELECT array(1) b", "exists(b, y -> y > 1)"));
    String hour = key("SELECT now() ts", "hour(ts)");
    String number = key("SELECT 'x' s", "CAST(s AS INT)");
    SharedSpark.withSettings(
        Map.of("spark.sql.session.timeZone", "Asia/Tokyo"),
        () -> {
          assertThat(key("SELECT now() ts", "hour(ts)")).isNotEqualTo(hour);
          assertThat(key("SELECT 'x' s", "CAST(s AS INT)")).isEqualTo(number);
          assertThat(key("SELECT 'x' s", "try_cast(s AS INT)")).isNotEqualTo(number);
        });
  }

  private static String key(String rows, String expression) {
    Samples samples = new Samples(rows);
    return new Terms(samples.schema()).of(samples.expression(expression)).key();
  }
}
