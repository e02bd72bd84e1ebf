package dev.winnow.spark.generated;

import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.spark.Profiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark reads '10:00' as that time today, so no value that came from it may be stored. */
class TimeOnlyTextTest {
  private final String table = freshTable();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CAST(s AS TIMESTAMP)",
        "try_to_timestamp(s)",
        "date_trunc('HOUR', s)",
        "CAST(map(1, array(s)) AS MAP<INT, ARRAY<TIMESTAMP>>)[1][0]",
        "from_json(to_json(named_struct('t', s)), 't TIMESTAMP').t",
        "from_csv(concat('1,', s), 'n INT, t TIMESTAMP').t",
        "from_xml(concat('<r><t>', s, '</t></r>'), 't TIMESTAMP').t",
        "variant_get(to_variant_object(map('t', s)), '$.t', 'TIMESTAMP')"
      })
  void aGeneratedColumnRefusesItAndTakesOtherTexts(String formula) {
    sql("CREATE TABLE %s (s STRING, g TIMESTAMP GENERATED ALWAYS AS (%s))", table, formula);
    sql("INSERT INTO %s VALUES ('2026-01-01 10:00:00'), (NULL)", table);

    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES ('10:00')", table))
        .hasMessageContaining("'10:00' has no date");
    assertThat(scalar("SELECT string(max(g)) FROM %s", table)).isEqualTo("2026-01-01 10:00:00");
  }

  @Test
  void aTextThatIsNotReadAsTodayIsTaken() {
    sql(
        "CREATE TABLE %s (s STRING, f TIMESTAMP GENERATED ALWAYS AS (try_to_timestamp(s, 'HH:mm')),"
            + " g TIMESTAMP GENERATED ALWAYS AS (if(s = '10:00', NULL, try_cast(s AS TIMESTAMP))))",
        table);
    // Enough rows for the expression to be compiled on the way.
    sql(
        "INSERT INTO %s SELECT elt(int(id %% 4) + 1, '10:00', 'Tuesday', '1:2:3 Mars', '2026-01-01') FROM range(0, 24000, 1, 1)",
        table);

    assertThat(scalar("SELECT count(f) + count(g) FROM %s", table)).isEqualTo(12000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"minmax", "bitmap", "sorted"})
  void anIndexLeavesItsRowsToTheQuery(String kind) {
    // A query would compute the expression afresh on a bitmap's or a dictionary's values.
    sql(
        "CREATE TABLE %s (s STRING, INDEX i CAST(s AS TIMESTAMP) TYPE %s)"
            + " TBLPROPERTIES (bitmap_columns = '', dictionary_encoding_columns = '')",
        table, kind);
    sql("INSERT INTO %s SELECT string(timestamp_seconds(id)) FROM range(0, 5000, 1, 1)", table);
    sql("INSERT INTO %s VALUES ('09:00'), ('10:00')", table);
    String query = "SELECT s FROM " + table + " WHERE CAST(s AS TIMESTAMP) ";

    // One day this will match, so even now these rows must be read, and they alone.
    assertThat(Profiles.rowsRead(query + "= '2999-01-01 10:00'")).isEqualTo(2);
    assertThat(sql(query + "> '2000-01-01'")).hasSize(2);
    assertThat(scalar(query + "IS NOT NULL ORDER BY CAST(s AS TIMESTAMP) DESC LIMIT 1"))
        .isEqualTo("10:00");
  }

  @Test
  void anIndexRefusesAFunctionThatCouldBeReplaced() {
    sql("CREATE TABLE %s (a INT)", table);
    sql("CREATE TEMPORARY FUNCTION doubled(x INT) RETURNS INT RETURN x * 2");

    assertThatThrownBy(() -> sql("CREATE INDEX i ON %s USING sorted (doubled(a))", table))
        .hasMessageContaining("built-in functions only");
  }
}
