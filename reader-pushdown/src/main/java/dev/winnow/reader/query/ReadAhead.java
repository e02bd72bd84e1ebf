package dev.winnow.reader.query;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.Fetched;

/**
 * A plan to fetch what some rows of a remote file need, in requests that run side by side.
 *
 * @param endRow the rows before this one are served
 */
public record ReadAhead(long bytes, int endRow, Runnable fetch) {
  /** What a reader of one file holds ahead. */
  public static final long WINDOW = 8 << 20;

  /** A range costs its own bytes, and those between it and a near one before it. */
  public static long cost(long lastEnd, ByteRange range) {
    long gap = range.start() - lastEnd;
    return range.length() + (gap >= 0 && gap <= Fetched.GAP ? gap : 0);
  }
}
