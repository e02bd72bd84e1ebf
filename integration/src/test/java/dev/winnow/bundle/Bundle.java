package dev.winnow.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The packaged jar, and a way to run a program that uses it. */
public final class Bundle {
  static final Path JAR = Path.of(System.getProperty("winnow.bundle")).toAbsolutePath().normalize();

  /** What a program prints last, so that one which never ran cannot pass. */
  static final String FINISHED = "all checks passed";

  private Bundle() {}

  public static void assertFinishes(List<String> command, Path folder)
      throws IOException, InterruptedException {
    Path log = folder.resolve("output.log");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = process.waitFor(10, TimeUnit.MINUTES);
      String output = Files.readString(log);
      assertThat(ended && process.exitValue() == 0 && output.contains(FINISHED))
          .withFailMessage("%s", output)
          .isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroy);
      process.destroy();
    }
  }
}
