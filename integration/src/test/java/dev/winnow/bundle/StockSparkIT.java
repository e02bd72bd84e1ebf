package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the commands of the examples' page as they stand, in a stock Spark and outside the checkout.
 * The user's home is a new folder whose Maven repository holds the bundle and its POM alone, so
 * {@code --packages} fails if it needs anything else.
 */
@EnabledIfEnvironmentVariable(named = "SPARK_HOME", matches = ".+")
class StockSparkIT {
  @TempDir Path home;

  @BeforeEach
  void install() throws IOException {
    Path artifact = home.resolve(".m2/repository/dev/winnow/winnow-spark/" + Bundle.version());
    Files.createDirectories(artifact);
    for (Path file : List.of(Bundle.sibling(".jar"), Bundle.sibling(".pom"))) {
      Files.copy(file, artifact.resolve(file.getFileName()));
    }
    FileUtils.copyDirectory(
        Page.ROOT.resolve("examples/src").toFile(), home.resolve("examples/src").toFile());
    Files.writeString(
        home.resolve("spark-defaults.conf"), "spark.master local[2]\nspark.ui.enabled false\n");
  }

  @Test
  void sparkSqlRunsTheScript() throws Exception {
    assertThat(run("spark-sql"))
        .containsSubsequence(
            "clicks of user 42\t20",
            "owner of a session\t1337",
            "clicks from Japan\t50000",
            "clicks left\t199980")
        .anyMatch(line -> line.matches("winnow.web.clicks\tread\t1\t(1024|2048)\t.*"));
  }

  @Test
  void pySparkRunsTheScript() throws Exception {
    assertThat(run("spark-submit"))
        .containsSubsequence(
            "orders of customer 42: 30",
            "after the correction: 20",
            "upserted: [(1, 'basic'), (2, 'pro'), (3, 'basic')]",
            "merged: [(1, 'basic'), (2, 'pro')]",
            "streamed total of customer 42: 30");
  }

  private List<String> run(String program) throws Exception {
    String command =
        Page.read("examples/README.md").blocks("sh").stream()
            .filter(block -> block.startsWith(program + " --packages"))
            .findAny()
            .orElseThrow();
    ProcessBuilder shell = new ProcessBuilder("bash", "-c", command);
    Map<String, String> environment = shell.environment();
    environment.put(
        "PATH",
        Path.of(System.getenv("SPARK_HOME"), "bin") + File.pathSeparator + System.getenv("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("SPARK_CONF_DIR", home.toString());
    environment.put("SPARK_SUBMIT_OPTS", "-Duser.home=" + home);
    // This stands in for both of Spark's remote repositories, so no network is used.
    environment.put("DEFAULT_ARTIFACT_REPOSITORY", home.resolve("remote").toUri().toString());
    return Bundle.output(shell, home).lines().toList();
  }
}
