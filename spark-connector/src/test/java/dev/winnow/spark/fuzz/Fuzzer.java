package dev.winnow.spark.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.winnow.format.io.SharedCache;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What Jazzer runs. It finds the two static methods by their names. */
public final class Fuzzer {
  /** In all, and not at one time. The inputs have a few kilobytes. */
  private static final long MAX_ALLOCATED_BYTES = 256 << 20;

  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private static Target target;

  private Fuzzer() {}

  /** Takes a target's name and the folder of its corpus, to which it adds the seeds. */
  public static void fuzzerInitialize(String[] arguments) throws IOException {
    Path corpus = Files.createDirectories(Path.of(arguments[1]));
    target = Target.named(arguments[0], Files.createTempDirectory(corpus.getParent(), "files"));
    List<byte[]> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      target.accepts(seeds.get(i));
      Files.write(corpus.resolve("seed-" + i), seeds.get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    run(target, input);
  }

  static boolean run(Target parser, byte[] input) throws IOException {
    SharedCache.clear();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    boolean isAccepted = parser.accepts(input);
    assertThat(THREADS.getCurrentThreadAllocatedBytes() - before)
        .as("allocated bytes")
        .isLessThan(MAX_ALLOCATED_BYTES);
    return isAccepted;
  }
}
