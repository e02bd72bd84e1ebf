package dev.winnow.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.stores.Cluster.Store;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.PrefixFileFilter;
import org.apache.commons.io.filefilter.TrueFileFilter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The key to S3 is on the session or in options alone, so executors can have it only from there.
 */
@ExtendWith(Cluster.Shared.class)
class CredentialsIT {
  private static final String SECRET = "fs.s3a.secret.key";

  @Test
  void aKeyReachesTasksAndIsWrittenNowhere(Cluster cluster) throws IOException {
    Events events = new Events(cluster.session(Store.S3));
    String rows = Events.rows(0, 50_000);
    events.create("guarded", "");
    events.sql("INSERT INTO guarded " + rows);
    Cluster.inTasks(() -> events.assertHolds("guarded", rows));
    List<String> texts = new ArrayList<>();
    for (String statement :
        List.of(
            "EXPLAIN EXTENDED SELECT * FROM guarded",
            "EXPLAIN EXTENDED INSERT INTO guarded " + rows,
            "SHOW CREATE TABLE guarded",
            "DESCRIBE EXTENDED guarded")) {
      texts.add(events.sql(statement).toString());
    }

    SparkSession bare = cluster.sessionWithoutKey();
    String path = S3Server.BUCKET + "/guarded";
    for (String mode : List.of("errorifexists", "append", "overwrite")) {
      bare.sql(rows).write().format("winnow").options(S3Server.CREDENTIALS).mode(mode).save(path);
    }
    Dataset<Row> read = bare.read().format("winnow").options(S3Server.CREDENTIALS).load(path);
    assertThat(read.distinct().count()).isEqualTo(50_000);
    texts.add(read.queryExecution().toString());

    for (String folder : List.of(path, S3Server.BUCKET + "/warehouse/db/guarded")) {
      for (String file : cluster.filesUnder(folder)) {
        byte[] bytes = cluster.files(file).read(file);
        texts.add(
            text(
                file.contains(".gz.")
                    ? new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes()
                    : bytes));
      }
    }
    texts.addAll(logs(cluster));
    for (String sign :
        List.of(
            "format-version", "SparkListenerSQLExecutionStart", "Finished task", "Submitting")) {
      assertThat(texts.stream().anyMatch(text -> text.contains(sign)))
          .as("the search covers %s", sign)
          .isTrue();
    }
    assertThat(
            texts.stream()
                .flatMap(String::lines)
                .filter(line -> S3Server.CREDENTIALS.values().stream().anyMatch(line::contains)))
        .isEmpty();
  }

  @Test
  void eachSessionUsesItsOwnKeyAndACorrectedOneAtOnce(Cluster cluster) {
    cluster.session(Store.S3).sql("CREATE TABLE own USING winnow AS SELECT 1 AS id");
    SparkSession other = cluster.sessionWithoutKey();
    S3Server.CREDENTIALS.forEach(other.conf()::set);
    other.conf().set(SECRET, "mistyped");
    assertThatThrownBy(() -> other.table("s3.db.own").count())
        .hasMessageContaining("403")
        .hasMessageNotContaining("mistyped");
    other.conf().set(SECRET, S3Server.CREDENTIALS.get(SECRET));
    assertThat(other.table("s3.db.own").count()).isEqualTo(1);
  }

  @Test
  void aKeyInALocationIsRefused(Cluster cluster) {
    SparkSession spark = cluster.session(Store.S3);
    assertThatThrownBy(
            () -> spark.range(1).write().format("winnow").save("s3a://name:hidden@tables/t"))
        .hasMessageContaining(SECRET)
        .hasMessageNotContaining("hidden");
  }

  /** The event log, and the logs of the driver and of each executor. */
  private static List<String> logs(Cluster cluster) throws IOException {
    List<File> files = new ArrayList<>(List.of(new File(System.getProperty("winnow.driver.log"))));
    files.addAll(
        FileUtils.listFiles(
            cluster.executorFolders().toFile(), new PrefixFileFilter("std"), TrueFileFilter.TRUE));
    files.addAll(
        FileUtils.listFiles(
            cluster.folder.toFile(),
            new PrefixFileFilter("events_"),
            new PrefixFileFilter("eventlog")));
    List<String> logs = new ArrayList<>();
    for (File file : files) {
      logs.add(text(Files.readAllBytes(file.toPath())));
    }
    return logs;
  }

  private static String text(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
