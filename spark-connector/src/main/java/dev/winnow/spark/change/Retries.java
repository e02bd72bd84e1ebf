package dev.winnow.spark.change;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.writer.commit.ConcurrentWriteException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Runs a statement again, on the newest version, for as long as other writers affect its outcome.
 */
public final class Retries {
  static final int MAX_ATTEMPTS = 20;
  private static final long MAX_PAUSE_MILLIS = 5_000;

  private Retries() {}

  /** Makes attempts at a statement that was resolved against a table. */
  public static void run(WinnowTable resolved, Consumer<WinnowTable> attempt) {
    for (int number = 1; ; number++) {
      WinnowTable latest = resolved.movedTo(resolved.stored().current());
      boolean fits = hasSameColumns(resolved.readVersion(), latest.readVersion());
      long began = System.currentTimeMillis();
      try {
        attempt.accept(fits ? latest : resolved);
        return;
      } catch (ConcurrentWriteException e) {
        if (!fits || number == MAX_ATTEMPTS) {
          throw e;
        }
        pause(System.currentTimeMillis() - began, e);
      }
    }
  }

  /** A random pause parts rivals, who would otherwise all do the same work for one to win. */
  private static void pause(long millis, ConcurrentWriteException conflict) {
    try {
      Thread.sleep(
          ThreadLocalRandom.current().nextLong(Math.max(1, Math.min(millis, MAX_PAUSE_MILLIS))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw conflict;
    }
  }

  private static boolean hasSameColumns(TableVersion resolved, TableVersion latest) {
    return resolved.metadata().uuid().equals(latest.metadata().uuid())
        && resolved.schema().idToName().equals(latest.schema().idToName())
        && SparkTypes.toSpark(resolved).sameType(SparkTypes.toSpark(latest));
  }
}
