package dev.winnow.spark.generated;

import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.SharedSpark.withSettings;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratedDdlTest {
  private final String table = freshTable();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      DOUBLE GENERATED ALWAYS AS (rand() + a)                 | not deterministic
      BINARY GENERATED ALWAYS AS (aes_encrypt('a', repeat('k', 16))) | not deterministic
      STRING GENERATED ALWAYS AS (version())                  | depends on when or where
      DATE GENERATED ALWAYS AS (current_date())               | depends on when or where
      DATE GENERATED ALWAYS AS (current_date + a)             | depends on when or where
      BIGINT GENERATED ALWAYS AS (unix_timestamp())           | depends on when or where
      STRING GENERATED ALWAYS AS (current_user())             | depends on when or where
      DATE GENERATED ALWAYS AS (DATE 'today' + a)             | depends on when or where
      DATE GENERATED ALWAYS AS (CAST('Today' AS DATE))        | depends on when or where
      DATE GENERATED ALWAYS AS (to_date('today UTC') + a)     | depends on when or where
      TIMESTAMP GENERATED ALWAYS AS (TIMESTAMP '10:00')       | depends on when or where
      TIMESTAMP GENERATED ALWAYS AS (to_timestamp('10:00'))   | depends on when or where
      INT GENERATED ALWAYS AS ((SELECT 1))                    | subquery
      INT GENERATED ALWAYS AS (b + 1)                         | another generated column
      INT GENERATED ALWAYS AS (c + 1)                         | itself
      INT GENERATED ALWAYS AS (my_function(a))                | built-in function
      INT GENERATED ALWAYS AS (missing)                       | `missing` cannot be resolved
      INT GENERATED ALWAYS AS (a / 2)                         | incompatible with column data type
      BIGINT GENERATED ALWAYS AS (sum(a))                     | not a value of one row
      INT GENERATED ALWAYS AS (explode(array(a)))             | not a value of one row
      INT GENERATED ALWAYS AS (rank() OVER (ORDER BY a))      | not a value of one row
      INT DEFAULT 1 GENERATED ALWAYS AS (a)                   | default value
      """)
  void aBadExpressionIsNamedAndCreatesNothing(String column, String message) {
    spark().udf().register("my_function", (UDF1<Integer, Integer>) a -> a, DataTypes.IntegerType);
    assertThatThrownBy(
            () ->
                sql(
                    "CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a + 1), c %s)",
                    table, column))
        .hasMessageContaining(message);
    assertThat(location(table)).doesNotExist();
  }

  @Test
  void aCopyKeepsTheRecordedSettingsInAnySession() {
    withSettings(
        Map.of("spark.sql.session.timeZone", "Asia/Tokyo"),
        () ->
            sql(
                "CREATE TABLE %s (`t s` TIMESTAMP, day DATE NOT NULL GENERATED ALWAYS AS (to_date(`t s`)) COMMENT 'local')",
                table));
    String statement = (String) scalar("SHOW CREATE TABLE %s", table);
    String again = freshTable();
    String like = freshSessionTable();
    sql(statement.replace(table, again));
    sql("CREATE TABLE %s LIKE %s", like, table);

    assertThat(scalar("SHOW CREATE TABLE %s", again)).isEqualTo(statement.replace(table, again));
    for (String copy : List.of(again, like)) {
      sql("INSERT INTO %s VALUES (TIMESTAMP '2026-01-01 22:00:00Z')", copy);
      assertThat(scalar("SELECT string(day) FROM %s", copy)).isEqualTo("2026-01-02");
    }
    assertThat(rows("DESCRIBE EXTENDED %s", table))
        .contains(
            "[day,GENERATED ALWAYS AS (to_date(`t s`)),]",
            "[generated.spark.sql.session.timeZone,Asia/Tokyo,]");
  }

  @Test
  void aSettingMustBeOneAndCannotChange() {
    String create =
        "CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a)) TBLPROPERTIES ('generated.%s' = '%s')";
    assertThatThrownBy(() -> sql(create, table, "spark.sql.session.timezone", "UTC"))
        .hasMessageContaining("names no setting");
    assertThatThrownBy(() -> sql(create, table, "spark.sql.session.timeZone", "Mars"))
        .hasMessageContaining("Mars");
    sql(create, table, "by", "a job");
    assertThatThrownBy(
            () ->
                sql(
                    "ALTER TABLE %s SET TBLPROPERTIES ('generated.spark.sql.ansi.enabled' = 'false')",
                    table))
        .hasMessageContaining("REPLACE TABLE");
  }

  @Test
  void aTableMadeFromAQueryHasPlainColumns() {
    sql("CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a + 1))", table);
    String copy = freshTable();
    sql("CREATE TABLE %s AS SELECT * FROM %s", copy, table);
    sql("INSERT INTO %s VALUES (1, 7)", copy);
    assertThat(rows("SELECT * FROM %s", copy)).isEqualTo("[1,7]");
  }

  @Test
  void namesAndWiderResultsAreFollowed() {
    sql(
        "CREATE TABLE %s (s STRUCT<x: INT>, v VARCHAR(2), b INT GENERATED ALWAYS AS (s.x + length(v)))",
        table);
    sql("INSERT INTO %s VALUES (struct(1), 'a')", table);
    for (String change :
        List.of(
            "RENAME COLUMN s.x TO y",
            "RENAME COLUMN s TO `s 2`",
            "RENAME COLUMN b TO c",
            "ADD COLUMN `s 2`.w INT FIRST",
            "ALTER COLUMN v TYPE STRING",
            "ALTER COLUMN c TYPE BIGINT",
            "ALTER COLUMN c FIRST")) {
      sql("ALTER TABLE %s %s", table, change);
    }
    sql("INSERT INTO %s VALUES (struct(0, 2), 'abc')", table);
    assertThat(rows("SELECT c FROM %s", table)).isEqualTo("[2] [5]");
    assertThat((String) scalar("SHOW CREATE TABLE %s", table))
        .contains("c BIGINT GENERATED ALWAYS AS (`s 2`.y + length(v))");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ALTER TABLE {t} DROP COLUMN a                                  | the generated column "h" is computed from it
      ALTER TABLE {t} ALTER COLUMN a TYPE BIGINT                     | "h" holds the values of hash(a)
      ALTER TABLE {t} ALTER COLUMN tiny TYPE INT                     | "f" holds the values of
      ALTER TABLE {t} ALTER COLUMN f TYPE DOUBLE                     | "f" holds the values of
      ALTER TABLE {t} RENAME COLUMN s.x TO y                         | "j" holds the values of to_json(s)
      ALTER TABLE {t} ADD COLUMN s.y INT                             | "j" holds the values of to_json(s)
      ALTER TABLE {t} ALTER COLUMN h SET DEFAULT 1                   | cannot have a DEFAULT
      ALTER TABLE {t} ADD COLUMNS (k INT GENERATED ALWAYS AS (a))    | CREATE INDEX
      INSERT INTO {t} WITH (mergeSchema = true) BY NAME SELECT 1L a  | "h" holds the values of hash(a)
      """)
  void aChangeThatWouldFalsifyStoredValuesIsRefused(String statement, String message) {
    sql(
        "CREATE TABLE %s (a INT, tiny TINYINT, s STRUCT<x: INT>, h INT GENERATED ALWAYS AS (hash(a)),"
            + " f FLOAT GENERATED ALWAYS AS (tiny + tiny), j STRING GENERATED ALWAYS AS (to_json(s)))",
        table);
    assertThatThrownBy(() -> sql(statement.replace("{t}", table))).hasMessageContaining(message);
  }

  @Test
  void historyKeepsTheExpressionOfItsTime() {
    sql("CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a + 1)) CLUSTER BY (a)", table);
    sql("INSERT INTO %s VALUES (1)", table);
    Object first = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    sql("INSERT INTO %s VALUES (2)", table);
    sql("CALL winnow.system.rollback('%s', %s)", table, first);
    sql("INSERT INTO %s VALUES (3)", table);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1,2] [3,4]");

    sql("ALTER TABLE %s DROP COLUMN b", table);
    sql("ALTER TABLE %s ALTER COLUMN a TYPE BIGINT", table);
    sql("ALTER TABLE %s ADD COLUMN b INT", table);
    sql("INSERT INTO %s VALUES (5, 0)", table);
    assertThat(rows("SELECT * FROM %s WHERE a + 1 = 6", table)).isEqualTo("[5,0]");

    sql("REPLACE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a * 10)) CLUSTER BY (b)", table);
    sql("INSERT INTO %s VALUES (1)", table);
    assertThat(rows("SELECT * FROM %s WHERE a = 1", table)).isEqualTo("[1,10]");
    assertThat(rows("SELECT * FROM %s VERSION AS OF %s WHERE a = 1 AND a + 1 = 2", table, first))
        .isEqualTo("[1,2]");
  }

  @Test
  void otherFormatsStillRefuseThem() {
    assertThatThrownBy(
            () ->
                sql(
                    "CREATE TABLE %s (a INT, b INT GENERATED ALWAYS AS (a)) USING parquet",
                    freshSessionTable()))
        .hasMessageContaining("generated columns");
  }
}
