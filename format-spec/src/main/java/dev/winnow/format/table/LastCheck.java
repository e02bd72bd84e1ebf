package dev.winnow.format.table;

import java.util.concurrent.TimeUnit;

/**
 * When a remote table was last found unchanged. The answer holds for one more round trip: a writer
 * makes two requests between storing a version and reporting it, so by then it has reported none
 * that the check missed. What this process itself changes never rests on such timing.
 */
final class LastCheck {
  /** A reader far from the store must not outwait a writer beside it. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  /** When this process last finished changing a table, which it may know under several names. */
  private static long lastChange = System.nanoTime();

  private long began = System.nanoTime();
  private long roundTrip = Long.MAX_VALUE;
  private long holdsUntil = System.nanoTime();

  /** Takes the {@link System#nanoTime} at which the check began. */
  synchronized void passed(long start) {
    long end = System.nanoTime();
    began = start;
    roundTrip = Math.min(roundTrip, end - start);
    // A check that stalled may have had its answer long ago.
    holdsUntil = start + Math.min(end - start, 2 * roundTrip) + Math.min(roundTrip, LONGEST_NANOS);
  }

  /** Ends the hold of every check that has begun by now. */
  static synchronized void forgetAll() {
    lastChange = System.nanoTime();
  }

  private static synchronized boolean isAfterLastChange(long time) {
    return time - lastChange > 0;
  }

  synchronized boolean holds() {
    return System.nanoTime() - holdsUntil < 0 && isAfterLastChange(began);
  }
}
