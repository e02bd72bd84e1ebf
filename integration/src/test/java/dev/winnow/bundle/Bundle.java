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

  static String version() {
    return JAR.getFileName().toString().replaceAll("winnow-spark-(.*)-bundle\\.jar", "$1");
  }

  /** A file that the build puts beside the bundle, by the end of its name. */
  static Path sibling(String ending) {
    return JAR.resolveSibling(JAR.getFileName().toString().replace("-bundle.jar", ending));
  }

  public static void assertFinishes(List<String> command, Path folder)
      throws IOException, InterruptedException {
    assertThat(output(new ProcessBuilder(command), folder)).contains(FINISHED);
  }

  /** Runs a program in a folder, checks that it succeeds, and returns its standard output. */
  static String output(ProcessBuilder program, Path folder)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output.log");
    Path errors = folder.resolve("errors.log");
    program.directory(folder.toFile()).environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    program.environment().put("JAVA_TOOL_OPTIONS", System.getProperty("test.jvm.options"));
    Process process =
        program.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
    try {
      boolean ended = process.waitFor(10, TimeUnit.MINUTES);
      assertThat(ended && process.exitValue() == 0)
          .withFailMessage("%s%s", Files.readString(errors), Files.readString(output))
          .isTrue();
      return Files.readString(output);
    } finally {
      process.descendants().forEach(ProcessHandle::destroy);
      process.destroy();
    }
  }
}
