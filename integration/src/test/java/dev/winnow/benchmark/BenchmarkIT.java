package dev.winnow.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Runs the workloads at a small size. The benchmark fails when two engines' answers differ. */
class BenchmarkIT {
  @TempDir Path folder;

  @Test
  void everyTpchQueryGivesTheAnswerOfParquet() {
    assertThat(run("tpch --rows 120000 --engines winnow,parquet"))
        .contains("| q1 ", "| q22 ", "same answers");
  }

  @Test
  void winnowAndIcebergFindTheSameRowAmongManyFiles() {
    assertThat(run("--files 2000"))
        .contains("2,000 files", "| plan after a commit ", "same answers");
  }

  @Test
  void everyStarJoinGivesTheAnswerOfParquet() {
    Path chart = folder.resolve("charts/star.svg");
    assertThat(run("star --rows 100000 --engines winnow,parquet", "--chart", chart.toString()))
        .contains("| indexed_join ", "same answers");
    assertThat(chart).content().contains("100,000 rows", ">indexed_join<");
  }

  @Test
  void everyQueryOnNestedOrdersGivesTheAnswerOfThePeers() {
    assertThat(run("orders --rows 50000 --engines winnow,parquet,iceberg"))
        .contains("| units_sold ", "same answers");
    assertThat(run("orders --rows 50000 --gets 2")).contains("| scan by buyer ");
  }

  @Test
  void everyQueryOnManySmallLoadsGivesTheAnswerOfParquet() throws IOException {
    // Enough loads for one automatic merge.
    String sensors =
        new String(
            Workload.class.getResourceAsStream("/workloads/sensors.json").readAllBytes(), UTF_8);
    Path file =
        Files.writeString(
            folder.resolve("sensors.json"), sensors.replace("\"batches\": 100", "\"batches\": 18"));
    assertThat(run("--rows 50000 --engines winnow,parquet", file.toString()))
        .contains("| jumps ", "same answers");
  }

  @Test
  void aQueryIsTimedAsTheFirstOfAnotherJvm() {
    assertThat(run("orders --rows 50000 --engines winnow --queries one_order --cold"))
        .containsPattern("(?s)first query of a JVM.*\\| one_order +\\| +[1-9]");
  }

  @Test
  void everyEngineAgreesOnTheClickstreamAndKeepsItsTables() {
    String workload = "events --rows 40000 --engines winnow,parquet";
    assertThat(run(workload)).contains("| key_join ", "same answers");
    assertThat(
            run(
                workload
                    + ",winnow-path,winnow-dataframe,iceberg,delta --queries key_group --reload winnow"))
        .contains("Loaded earlier: parquet, winnow-path, winnow-dataframe", "same answers");
  }

  @Test
  void everyEngineMakesTheSameUpsertsAndStartsAfreshInTheNextRun() {
    String workload = "keyed --rows 40000 --changes upsert";
    assertThat(run(workload)).contains("| upsert ");
    assertThat(run(workload + " --engines winnow --age 2 --queries key_lookup"))
        .contains("after 2 rounds", "| key_lookup ");
    assertThat(run("keyed --rows 40000 --queries half_scan")).contains("same answers");
  }

  @Test
  void getsAgreeWithSqlInEveryOrientation() {
    assertThat(run("keyed --rows 5000 --gets 2 --engines winnow,winnow-row,winnow-hybrid"))
        .contains("| get by ", "| SQL by ");
  }

  private String run(String arguments, String... more) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    List<String> all = new ArrayList<>(List.of(arguments.split(" ")));
    all.addAll(List.of(more));
    all.addAll(List.of("--warmup", "0", "--runs", "1", "--keep", folder.toString()));
    int status =
        new CommandLine(new Benchmark())
            .setOut(writer)
            .setErr(writer)
            .execute(all.toArray(String[]::new));
    assertThat(status).withFailMessage("%s", output).isZero();
    return output.toString();
  }
}
