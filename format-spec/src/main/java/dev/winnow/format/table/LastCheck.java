package dev.winnow.format.table;

import java.util.concurrent.TimeUnit;

/**
 * When a remote table was last found unchanged. The answer holds for one more round trip: a writer
 * makes two requests between storing a version and reporting it, so by then it has reported none
 * that the check missed.
 */
final class LastCheck {
  /** A reader far from the store must not outwait a writer beside it. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private long roundTrip = Long.MAX_VALUE;
  private long holdsUntil = System.nanoTime();

  /** Takes the {@link System#nanoTime} at which the check began. */
  synchronized void passed(long start) {
    long end = System.nanoTime();
    roundTrip = Math.min(roundTrip, end - start);
    // A check that stalled may have had its answer long ago.
    holdsUntil = start + Math.min(end - start, 2 * roundTrip) + Math.min(roundTrip, LONGEST_NANOS);
  }

  synchronized void forget() {
    holdsUntil = System.nanoTime();
  }

  synchronized boolean holds() {
    return System.nanoTime() - holdsUntil < 0;
  }
}
