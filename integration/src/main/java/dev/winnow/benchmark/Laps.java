package dev.winnow.benchmark;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How often something runs: as the command line says, or else as is usual for it. */
final class Laps {
  @Option(names = "--warmup", description = "Untimed runs: by default 5, or 1 of a broad query.")
  private @Nullable Integer warmup;

  @Option(names = "--runs", description = "Timed runs: by default 7, or 3 of a broad query.")
  private @Nullable Integer runs;

  int warmup(int usual) {
    return warmup != null ? warmup : usual;
  }

  int runs(int usual) {
    return runs != null ? Math.max(1, runs) : usual;
  }
}
