package dev.winnow.spark.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.spark.launcher.JavaModuleOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tries the limits in a JVM of their own, which has Spark's default heap and two cores. */
class LimitsTest {
  @Test
  void workAtTheLimitsFitsInOneGigabyte(@TempDir Path folder) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.add("-Xmx" + System.getProperty("winnow.limits.heap", "1g"));
    command.addAll(List.of("-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Dlog.level=error"));
    command.add("-Dwinnow.cache.bytes=" + LimitsJob.CACHE_BYTES);
    command.add("-Dwinnow.limits.full=" + LimitsJob.IS_FULL);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), LimitsJob.class.getName()));
    command.add(System.getProperty("winnow.limits.only", ".*"));
    Path log = folder.resolve("output.log");
    Process job =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean hasEnded = job.waitFor(25, TimeUnit.MINUTES);
      String output = Files.readString(log);
      assertThat(hasEnded && job.exitValue() == 0).withFailMessage("%s", output).isTrue();
      assertThat(output).contains(LimitsJob.PASSED);
      output.lines().filter(line -> line.contains(LimitsJob.PASSED)).forEach(System.out::println);
    } finally {
      job.destroyForcibly();
    }
  }
}
