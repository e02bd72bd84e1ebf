package dev.winnow.spark.catalog;

import static dev.winnow.spark.SharedSpark.freshPath;
import static dev.winnow.spark.SharedSpark.freshSessionTable;
import static dev.winnow.spark.SharedSpark.freshTable;
import static dev.winnow.spark.SharedSpark.location;
import static dev.winnow.spark.SharedSpark.scalar;
import static dev.winnow.spark.SharedSpark.spark;
import static dev.winnow.spark.SharedSpark.sql;
import static dev.winnow.spark.catalog.Tables.exists;
import static dev.winnow.spark.catalog.Tables.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.io.Storage;
import dev.winnow.format.table.StoredTable;
import dev.winnow.spark.SharedSpark;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest {
  @Test
  void namespacesAreCreatedListedDescribedAndDropped() {
    sql("CREATE NAMESPACE winnow.Outer COMMENT 'top'");
    sql("CREATE NAMESPACE winnow.outer.inner");
    sql("ALTER NAMESPACE winnow.outer SET PROPERTIES ('team' = 'a')");
    sql("CREATE TABLE winnow.outer.inner.T (a INT) USING winnow");
    sql("CREATE TABLE winnow.outer.far (a INT) USING winnow LOCATION '%s'", freshPath());
    sql("CREATE TABLE winnow.outer.near (a INT)");

    assertThat(rows("SHOW NAMESPACES IN winnow.outer")).isEqualTo("[outer.inner]");
    assertThat(rows("SHOW TABLES IN winnow.outer"))
        .isEqualTo("[outer,far,false] [outer,near,false]");
    assertThat(rows("DESCRIBE NAMESPACE EXTENDED winnow.outer")).contains("top", "(team,a)");
    assertThat(scalar("SELECT count(*) FROM winnow.OUTER.inner.t")).isEqualTo(0L);
    assertThatThrownBy(() -> sql("DROP NAMESPACE winnow.outer"))
        .hasMessageContaining("SCHEMA_NOT_EMPTY");
    assertThatThrownBy(() -> sql("CREATE TABLE winnow.outer.inner (a INT)"))
        .hasMessageContaining("is a namespace");
    assertThatThrownBy(() -> sql("CREATE NAMESPACE winnow.outer.near.x"))
        .hasMessageContaining("is a table");
    assertThatThrownBy(() -> sql("CREATE TABLE winnow.outer.near.data.t (a INT)"))
        .hasMessageContaining("SCHEMA_NOT_FOUND");

    sql("DROP NAMESPACE winnow.outer CASCADE");
    assertThat(location("winnow.outer")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", ".", "../x", "a/b", "a\\b", ".hidden", "a:b"})
  void namesCannotLeaveTheWarehouse(String name) {
    assertThatThrownBy(() -> sql("CREATE TABLE winnow.db.`%s` (a INT)", name))
        .hasMessageContaining("cannot name a folder");
    assertThatThrownBy(() -> sql("CREATE NAMESPACE winnow.db.`%s`", name))
        .hasMessageContaining("cannot name a folder");
    assertThatThrownBy(() -> sql("DROP NAMESPACE winnow.db.`%s` CASCADE", name))
        .hasMessageContaining("SCHEMA_NOT_FOUND");
  }

  @Test
  void namesMayHoldSpacesAndAnyScript() {
    sql("CREATE TABLE winnow.db.`продажи % 1` AS SELECT 1 AS a");
    assertThat(rows("SELECT * FROM winnow.db.`продажи % 1`")).isEqualTo("[1]");
  }

  @Test
  void dropDeletesAManagedTableButNotWhatItsLinksPointTo() throws IOException {
    String table = freshTable();
    sql("CREATE TABLE %s AS SELECT 1 AS a", table);
    Path outside = Files.writeString(Files.createDirectories(freshPath()).resolve("keep"), "x");
    Files.createSymbolicLink(location(table).resolve("data/link"), outside.getParent());

    sql("DROP TABLE %s", table);

    assertThat(location(table)).doesNotExist();
    assertThat(outside).exists();
  }

  @Test
  void aTableWithDamagedMetadataNamesTheFileAndCanBeDropped() throws IOException {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT)", table);
    Files.writeString(location(table).resolve("metadata/v2.gz.metadata.json"), "junk");
    assertThatThrownBy(() -> sql("SELECT * FROM %s", table))
        .hasMessageContaining("v2.gz.metadata.json is damaged");
    sql("DROP TABLE %s", table);
    assertThat(location(table)).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableWithItsOwnLocationOutlivesItsNameUnlessPurged(boolean inSession) {
    String table = inSession ? freshSessionTable() : freshTable();
    Path folder = freshPath().resolve("a b%20c");
    sql(
        "CREATE TABLE %s USING winnow LOCATION '%s' TBLPROPERTIES (clustering_key = 'a') AS SELECT 7 AS a",
        table, folder);
    sql("DROP TABLE %s", table);
    assertThat(exists(table)).isFalse();

    assertThatThrownBy(
            () -> sql("CREATE TABLE %s (b INT) USING winnow LOCATION '%s'", table, folder))
        .hasMessageContaining("its columns are a INT");
    assertThatThrownBy(
            () -> sql("CREATE TABLE %s USING winnow LOCATION '%s' AS SELECT 8 AS a", table, folder))
        .hasMessageContaining("already");
    sql("CREATE TABLE %s USING winnow LOCATION '%s'", table, folder);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[7]");
    assertThat(folder).exists();

    sql("DROP TABLE %s PURGE", table);
    assertThat(folder).doesNotExist();
  }

  @Test
  void aFolderOfOtherFilesIsNeverWrittenInto() throws IOException {
    Path folder = Files.createDirectories(freshPath());
    Files.writeString(Files.createDirectory(folder.resolve("data")).resolve("mine.csv"), "x");
    assertThatThrownBy(() -> sql("CREATE TABLE %s (a INT) LOCATION '%s'", freshTable(), folder))
        .hasMessageContaining("not a Winnow table");
    assertThatThrownBy(
            () ->
                spark().range(1).write().format("winnow").mode("overwrite").save(folder.toString()))
        .hasMessageContaining("not a Winnow table");
    assertThat(folder.toFile().list()).containsExactly("data");
  }

  @Test
  void renamingIsRefusedWithTheWayOut() {
    String table = freshTable();
    sql("CREATE TABLE %s (a INT)", table);
    assertThatThrownBy(() -> sql("ALTER TABLE %s RENAME TO db.other", table))
        .hasMessageContaining("REPLACE TABLE");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedCreateLeavesNothingAndAFailedReplaceKeepsTheTable(boolean inSession) {
    String table = inSession ? freshSessionTable() : freshTable();
    String failing = "SELECT IF(id = 5, raise_error('boom'), id) AS b FROM range(9)";
    assertThatThrownBy(() -> sql("CREATE TABLE %s USING winnow AS %s", table, failing))
        .hasMessageContaining("boom");
    assertThat(exists(table)).isFalse();
    assertThat(location(table)).doesNotExist();

    sql("CREATE TABLE %s USING winnow PARTITIONED BY (a) AS SELECT 1 AS a, 'x' AS s", table);
    assertThat(location(table)).exists();
    assertThatThrownBy(() -> sql("REPLACE TABLE %s USING winnow AS %s", table, failing))
        .hasMessageContaining("boom");
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1,x]");

    Object before = scalar("SELECT snapshot_id FROM %s.snapshots", table);
    sql(
        "REPLACE TABLE %s USING winnow PARTITIONED BY (a) AS SELECT s AS a, a AS n FROM %s",
        table, table);
    assertThat(rows("SELECT * FROM %s WHERE a = 'x'", table)).isEqualTo("[x,1]");
    assertThat(rows("SELECT * FROM %s VERSION AS OF %s WHERE a = 1", table, before))
        .isEqualTo("[1,x]");
  }

  @Test
  void theSessionCatalogHoldsOtherFormatsToo() {
    String ours = freshSessionTable();
    String theirs = freshSessionTable();
    sql("CREATE TABLE %s (a INT, b STRING DEFAULT 'd') USING winnow", ours);
    sql("CREATE TABLE %s USING parquet AS SELECT 1 AS a", theirs);
    sql("INSERT INTO %s (a) SELECT a FROM %s", ours, theirs);
    sql("ALTER TABLE %s ADD COLUMN c INT", ours);
    assertThat(rows("SELECT * FROM %s JOIN %s USING (a)", ours, theirs)).isEqualTo("[1,d,null]");
    assertThat(rows("SHOW TABLES IN spark_catalog.default"))
        .contains(ours.substring(ours.lastIndexOf('.') + 1));

    Path folder = Storage.localPath(Tables.load(ours).stored().location());
    sql("DROP TABLE %s", ours);
    sql("DROP TABLE %s", theirs);
    assertThat(folder).doesNotExist();
    assertThat(exists(ours) || exists(theirs)).isFalse();
  }

  @Test
  void aCachedTableFollowsWrites() {
    String table = freshTable();
    sql("CREATE TABLE %s AS SELECT 1 AS a", table);
    sql("CACHE TABLE %s", table);
    assertThat(SharedSpark.explain("SELECT * FROM %s", table)).contains("InMemoryRelation");
    sql("INSERT INTO %s VALUES (2)", table);
    assertThat(rows("SELECT * FROM %s", table)).isEqualTo("[1] [2]");
    assertThat(SharedSpark.explain("SELECT * FROM %s", table)).contains("InMemoryRelation");
    sql("UNCACHE TABLE %s", table);
  }

  @Test
  void sessionCredentialsReachTasksInAFewBytesAndAreNeverStored() {
    SharedSpark.withSettings(
        Map.of("fs.example.secret", "hunter2", "fs.file.impl.disable.cache", "true"),
        () -> {
          String table = freshTable();
          sql("CREATE TABLE %s AS SELECT 1 AS a", table);
          StoredTable stored = Tables.load(table).stored();
          byte[] sent = org.apache.commons.lang3.SerializationUtils.serialize(stored.storage());
          Storage storage = stored.storage();
          List<String> seen =
              spark()
                  .range(1)
                  .javaRDD()
                  .map(id -> storage.fileSystem("file:/").getConf().get("fs.example.secret"))
                  .collect();

          assertThat(seen).containsExactly("hunter2");
          assertThat(sent).hasSizeLessThan(2000);
          assertThat(
                  new String(sent, StandardCharsets.ISO_8859_1)
                      + TableMetadataParser.toJson(stored.current().metadata()))
              .doesNotContain("hunter2");
        });
    assertThatThrownBy(
            () -> sql("CREATE TABLE %s (a INT) OPTIONS ('fs.s3a.secret.key' = 'x')", freshTable()))
        .hasMessageContaining("set it on the Spark session");
  }
}
