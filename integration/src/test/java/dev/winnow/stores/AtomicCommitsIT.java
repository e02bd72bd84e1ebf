package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.bundle.Bundle;
import dev.winnow.stores.Cluster.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Commits are safe on the stores that are written to, and the others are refused. */
@ExtendWith(Cluster.Shared.class)
class AtomicCommitsIT {
  private static final int PROCESSES = 4;
  private static final int COMMITS = Integer.getInteger("winnow.race.commits", 40);

  @ParameterizedTest
  @EnumSource(names = {"HDFS", "S3"})
  void racingProcessesLoseNoCommit(Store store, Cluster cluster) throws Exception {
    cluster.session(store).sql("CREATE TABLE race (id BIGINT) USING winnow");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-cp");
    command.add(
        System.getProperty("java.class.path")
            + File.pathSeparator
            + System.getProperty("winnow.race.classes"));
    command.addAll(
        List.of(
            "dev.winnow.writer.race.CommitRace",
            cluster.root(store) + "/warehouse/db/race",
            "" + PROCESSES,
            "" + COMMITS / PROCESSES,
            "0"));
    cluster.directSettings().forEach((name, value) -> command.add(name + "=" + value));
    Bundle.assertFinishes(command, cluster.folder);
    assertThat(SparkSession.active().table("race").count()).isEqualTo(4L * COMMITS);
  }

  @Test
  void aServerThatIgnoresConditionsIsReadButNotWritten(Cluster cluster) throws IOException {
    try (S3Proxy careless = new S3Proxy(cluster.server.port())) {
      careless.ignoreConditions();
      assertReadOnly(
          cluster, "careless", S3Server.settings(careless.port()), "ignores If-None-Match");
    }
  }

  @Test
  void aClientWithoutConditionalCreateReadsButDoesNotWrite(Cluster cluster) {
    assertReadOnly(
        cluster,
        "unconditional",
        Map.of("fs.s3a.create.conditional.enabled", "false"),
        "fs.s3a.create.conditional.enabled=true");
  }

  private static void assertReadOnly(
      Cluster cluster, String table, Map<String, String> settings, String remedy) {
    SparkSession spark = cluster.session(Store.S3);
    spark.sql("CREATE TABLE " + table + " USING winnow AS SELECT 1 AS id");
    List<String> files = cluster.filesUnder(S3Server.BUCKET + "/warehouse/db");
    settings.forEach(spark.conf()::set);
    for (String statement :
        List.of(
            "INSERT INTO %s VALUES (2)",
            "DELETE FROM %s", "CREATE TABLE %s_2 (id INT) USING winnow")) {
      assertThatThrownBy(() -> spark.sql(statement.formatted(table))).hasMessageContaining(remedy);
    }
    assertThat(spark.table(table).count()).isEqualTo(1);
    assertThat(cluster.filesUnder(S3Server.BUCKET + "/warehouse/db")).isEqualTo(files);
  }
}
