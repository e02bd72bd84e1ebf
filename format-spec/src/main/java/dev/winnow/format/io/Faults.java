package dev.winnow.format.io;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;

/**
 * The files that could not be used. They are kept apart from {@link SharedCache}, where other reads
 * would push them out.
 */
public final class Faults {
  private static final int MAX_FILES = 100_000;

  /** A failure may be the network's, so a file gets another chance after a while. */
  private static final Duration PAUSE = Duration.ofMinutes(5);

  private static final Set<String> PAUSED = setOf(Caffeine.newBuilder().expireAfterWrite(PAUSE));
  private static final Set<String> REPORTED = setOf(Caffeine.newBuilder());

  private Faults() {}

  private static Set<String> setOf(Caffeine<Object, Object> builder) {
    return Collections.newSetFromMap(
        builder.executor(Runnable::run).maximumSize(MAX_FILES).<String, Boolean>build().asMap());
  }

  public static void pause(String location) {
    PAUSED.add(location);
  }

  public static boolean isPaused(String location) {
    return PAUSED.contains(location);
  }

  /** Runs the report unless the file has had one. */
  public static void reportOnce(String location, Runnable report) {
    if (REPORTED.add(location)) {
      report.run();
    }
  }

  static void clear() {
    PAUSED.clear();
    REPORTED.clear();
  }
}
