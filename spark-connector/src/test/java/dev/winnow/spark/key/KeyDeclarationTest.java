package dev.winnow.spark.key;

import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.key.KeyedTables.create;
import static dev.winnow.spark.key.KeyedTables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyDeclarationTest {
  private static Map<String, String> properties(String table) {
    return sql("SHOW TBLPROPERTIES %s", table).stream()
        .collect(Collectors.toMap(row -> row.getString(0), row -> row.getString(1)));
  }

  private static String statement(String table) {
    return scalar("SHOW CREATE TABLE %s", table).toString().replace(table, "%s");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      b INT, a INT, PRIMARY KEY (b, a)                      | ""                      | b,a
      CONSTRAINT pk primary key (`B`, a) RELY, b INT, a INT | ""                      | b,a
      b INT, a INT                                          | primary_key = ' B , a,' | b,a
      b INT, a INT, PRIMARY KEY (b, a) ENFORCED             | primary_key = 'b,a'     | b,a
      b INT, a INT NOT NULL PRIMARY KEY COMMENT 'the key'   | ""                      | a
      b INT, a INT CONSTRAINT pk PRIMARY KEY                | ""                      | a
      primary INT, a STRUCT<key: STRING>                    | primary_key = 'a.key'   | a.key
      """)
  void everySpellingGivesTheKeyAndItsDefaults(String columns, String properties, String key) {
    String table = create(columns, properties);
    assertThat(properties(table))
        .containsEntry("primary_key", key)
        .containsEntry("clustering_key", key)
        .containsEntry("distribution_key", key.replace("b,a", "a,b"))
        .containsEntry("bucket_count", "16")
        .containsEntry("on_conflict", "error");
    assertThat(spark().table(table).schema().apply("a").nullable()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      a DOUBLE PRIMARY KEY                    | ""                                | primary_key: column "a" is DOUBLE
      a STRING COLLATE UTF8_LCASE PRIMARY KEY | ""                                | primary_key: column "a" is STRING COLLATE
      a ARRAY<INT> PRIMARY KEY                | ""                                | primary_key: column "a" is ARRAY
      a INT, PRIMARY KEY (aa)                 | ""                                | no column "aa"
      a INT PRIMARY KEY, b INT PRIMARY KEY    | ""                                | MULTIPLE_PRIMARY_KEYS
      a INT PRIMARY KEY, b INT                | primary_key = 'b'                 | given twice
      a INT PRIMARY KEY, b INT                | distribution_key = 'b'            | "b" is not in the primary_key
      a INT PRIMARY KEY                       | on_conflict = 'replace'           | use 'error', 'update' or 'ignore'
      a INT PRIMARY KEY                       | sequence_column = 'a'             | part of the primary key
      a INT PRIMARY KEY, b INT, c INT         | sequence_column = 'b,c'           | name one
      a INT PRIMARY KEY                       | tombstone_retention = '3 months'  | not a length of time
      a INT                                   | on_conflict = 'update'            | on_conflict: the table has no primary key
      a INT                                   | sequence_column = 'a'             | sequence_column: the table has no primary key
      a INT                                   | primary_keys = 'a'                | did you mean 'primary_key'
      """)
  void aMistakeNamesItsCauseAndCreatesNothing(String columns, String properties, String cause) {
    String table = freshTable();
    assertThatThrownBy(
            () ->
                sql(
                    "CREATE TABLE %s (%s) USING winnow TBLPROPERTIES (%s)",
                    table, columns, properties.isEmpty() ? "x = 1" : properties))
        .hasMessageContaining(cause);
    assertThat(spark().catalog().tableExists(table)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", distribution_key = '', clustering_key = ''",
        ", on_conflict = 'ignore', tombstone_retention = '36H'"
      })
  void showCreateAndLikeGiveTheSameTable(String more) {
    String table =
        create(
            "id INT, v BIGINT, INDEX i v TYPE minmax, PRIMARY KEY (id)",
            "sequence_column = 'v'" + more);
    String recreated = freshTable();
    String copy = freshTable();
    sql(statement(table), recreated);
    sql("CREATE TABLE %s LIKE %s", copy, table);
    assertThat(properties(recreated))
        .isEqualTo(properties(copy))
        .isEqualTo(properties(table))
        .containsEntry("sequence_column", "v");
    assertThat(sql("DESCRIBE EXTENDED %s", copy))
        .map(row -> row.mkString("="))
        .contains(
            "primary_key=id=",
            more.contains("36") ? "tombstone_retention=36 hours=" : "tombstone_retention=7 days=");
  }

  @Test
  void aKeyThatIsNotEnforcedIsOnlyRecorded() {
    String table = create("id INT, PRIMARY KEY (id) NOT ENFORCED", "");
    sql("INSERT INTO %s VALUES (1), (1), (NULL)", table);
    sql("ALTER TABLE %s RENAME COLUMN id TO k", table);
    assertThat(rows(table)).hasSize(3);
    assertThat(statement(table))
        .contains("PRIMARY KEY (k) NOT ENFORCED")
        .doesNotContain("primary_key");
  }

  @Test
  void theSessionCatalogEnforcesAKeyToo() {
    String table = freshSessionTable();
    sql("CREATE TABLE %s (id INT PRIMARY KEY) USING winnow", table);
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (1), (1)", table))
        .hasMessageContaining("Duplicate primary key");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SET TBLPROPERTIES (primary_key = 'v')      | primary key cannot change
      SET TBLPROPERTIES (primary_key = '')       | primary key cannot change
      UNSET TBLPROPERTIES (primary_key)          | primary key cannot change
      ADD CONSTRAINT other PRIMARY KEY (v)       | primary key cannot change
      DROP COLUMN id                             | primary_key
      DROP COLUMN seq                            | sequence_column
      ALTER COLUMN id DROP NOT NULL              | must be, and stay, NOT NULL
      SET TBLPROPERTIES (sequence_column = 'v')  | must be, and stay, NOT NULL
      """)
  void alterRefusesWhatWouldBreakTheKey(String change, String cause) {
    String table = create("id INT PRIMARY KEY, seq INT, v INT", "sequence_column = 'seq'");
    assertThatThrownBy(() -> sql("ALTER TABLE %s %s", table, change)).hasMessageContaining(cause);
  }

  @Test
  void alterChangesTheRules() {
    String table = create("id INT PRIMARY KEY, seq INT NOT NULL", "");
    sql("INSERT INTO %s VALUES (1, 5)", table);
    sql("ALTER TABLE %s SET TBLPROPERTIES (sequence_column = 'seq', primary_key = 'id')", table);
    sql("INSERT INTO %s VALUES (1, 4)", table);
    assertThat(rows(table)).containsExactly("1,5");
    sql("ALTER TABLE %s UNSET TBLPROPERTIES (sequence_column)", table);
    assertThatThrownBy(() -> sql("INSERT INTO %s VALUES (1, 6)", table))
        .hasMessageContaining("Duplicate");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"INT | BIGINT", "DECIMAL(9,0) | DECIMAL(30,0)"})
  void keysAndTombstonesSurviveWideningAndRenaming(String narrow, String wide) {
    String table =
        create(
            "id %s PRIMARY KEY, seq %s".formatted(narrow, narrow),
            "sequence_column = 'seq', bucket_count = 2");
    sql("INSERT INTO %s WITH (delete_when = 'id < 10') SELECT id, 5 FROM range(3000)", table);
    sql("ALTER TABLE %s ALTER COLUMN id TYPE %s", table, wide);
    sql("ALTER TABLE %s ALTER COLUMN seq TYPE %s", table, wide);
    sql("ALTER TABLE %s RENAME COLUMN id TO k", table);
    sql("INSERT INTO %s SELECT id, 4 + id %% 2 * 2 FROM range(20)", table);
    assertThat(rows("(SELECT count(*), count(DISTINCT k), count_if(seq = 6) FROM " + table + ")"))
        .containsExactly("2995,2995,10");
    assertThat(rows(table + " WHERE k IN (2, 3, 12, 13)")).containsExactly("12,5", "13,6", "3,6");
  }
}
