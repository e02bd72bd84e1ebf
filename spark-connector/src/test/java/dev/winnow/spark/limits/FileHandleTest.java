package dev.winnow.spark.limits;

import static dev.winnow.spark.SharedSpark.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.winnow.format.io.SharedCache;
import dev.winnow.spark.SharedSpark;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a statement ends, none of its table's files stays open. */
@EnabledOnOs(OS.LINUX)
class FileHandleTest {
  private static final String TABLE = SharedSpark.freshTable();
  private static volatile CountDownLatch reading;

  @BeforeAll
  static void load() {
    sql(
        "CREATE TABLE %s (id BIGINT PRIMARY KEY, a BIGINT, s STRING, INDEX i (a) TYPE sorted) TBLPROPERTIES (bucket_count = 2, orientation = 'row,column')",
        TABLE);
    for (int part = 0; part < 2; part++) {
      sql(
          "INSERT INTO %s SELECT 2 * id + %d, id %% 999, md5(string(id)) FROM range(60000)",
          TABLE, part);
    }
    sql("DELETE FROM %s WHERE id %% 100 = 0", TABLE);
    UDF1<String, String> stall =
        text -> {
          reading.countDown();
          Thread.sleep(1);
          return text;
        };
    SharedSpark.spark()
        .udf()
        .register("stall", functions.udf(stall, DataTypes.StringType).asNondeterministic());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM {t} LIMIT 3",
        "SELECT * FROM {t} WHERE s LIKE '%a%' AND rand() < 2 LIMIT 3",
        "SELECT * FROM {t} WHERE id = 7",
        "SELECT * FROM {t} ORDER BY s LIMIT 3",
        "SELECT * FROM {t} ORDER BY a LIMIT 3",
        "SELECT l.s, r.s FROM {t} l JOIN {t} r USING (id) LIMIT 3"
      })
  void aQueryThatStopsEarlyClosesItsFiles(String query) throws Exception {
    SharedCache.clear();
    assertThat(SharedSpark.on(TABLE, query).collectAsList()).isNotEmpty();
    assertAllClosed();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 / (id - 7), s FROM {t} WHERE id IN (7, 9)",
        "SELECT count(*) FROM {t} WHERE 1 / (a - 500) > 0",
        "SELECT sum(1 / (a - 500)) FROM {t} GROUP BY s",
        "SELECT s FROM {t} WHERE 1 / (a - 500) > 0 ORDER BY s LIMIT 3",
        "SELECT /*+ MERGE(l) */ l.s, r.s FROM {t} l JOIN {t} r USING (id) WHERE 1 / (l.a - 5) > 0",
        "DELETE FROM {t} WHERE 1 / (a - 500) > 0",
        "UPDATE {t} SET s = string(1 / (a - 500))"
      })
  void aStatementThatFailsClosesItsFiles(String statement) throws Exception {
    SharedCache.clear();
    assertThatThrownBy(() -> SharedSpark.on(TABLE, statement).collectAsList())
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertAllClosed();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT stall(s) FROM {t}", "INSERT INTO {t} SELECT -id, a, stall(s) FROM {t}"})
  void aStatementThatIsCancelledClosesItsFiles(String statement) throws Exception {
    reading = new CountDownLatch(1);
    CompletableFuture<Throwable> ended =
        CompletableFuture.supplyAsync(
            () -> {
              SparkSession.setActiveSession(SharedSpark.spark());
              SharedSpark.spark().sparkContext().setJobGroup("stalled", "", true);
              return catchThrowable(() -> SharedSpark.on(TABLE, statement).collectAsList());
            },
            task -> new Thread(task).start());
    assertThat(reading.await(1, TimeUnit.MINUTES)).isTrue();
    assertThat(openFiles()).isNotEmpty();

    SharedSpark.spark().sparkContext().cancelJobGroup("stalled");

    assertThat(ended.get()).hasMessageContaining("cancelled");
    assertAllClosed();
  }

  /** The other tasks of a job that has ended may still be running. */
  private static void assertAllClosed() throws IOException, InterruptedException {
    for (int wait = 0; wait < 1000 && !openFiles().isEmpty(); wait++) {
      Thread.sleep(10);
    }
    assertThat(openFiles()).isEmpty();
  }

  private static List<String> openFiles() throws IOException {
    String folder = SharedSpark.location(TABLE).toRealPath().toString();
    List<String> open = new ArrayList<>();
    for (File handle : new File("/proc/self/fd").listFiles()) {
      open.add(handle.getCanonicalPath());
    }
    return open.stream().filter(path -> path.startsWith(folder + "/")).toList();
  }
}
