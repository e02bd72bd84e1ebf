package dev.winnow.reader.rows;

import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Files that are opened together, so that their requests to a remote store run side by side. A wave
 * of local files is one file.
 */
public final class Wave implements AutoCloseable {
  public static final int MAX_FILES = 64;

  /** What the files that wait for their turn may hold. */
  private static final long ROOM = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32);

  private final List<FileScan> scans;

  /** Probes the indexes of those slices for which the planner has not. */
  public Wave(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this(spec, slices, counters, ReadAhead.WINDOW);
  }

  Wave(ScanSpec spec, List<FileSlice> slices, ScanCounters counters, long window) {
    // A scan that has read no data holds no file, so a failure here leaves nothing to close.
    scans =
        Overlap.map(
            !spec.pruner().computesExpressions()
                && slices.stream().anyMatch(slice -> slice.candidates() == null),
            slices,
            slice -> new FileScan(spec, slice, counters, window));
  }

  /** The slices, from an index on, that make a wave of at most so many. */
  static List<FileSlice> next(List<FileSlice> slices, int from, int most) {
    boolean isRemote = Storage.isRemote(slices.get(from).file().stored().location());
    return slices.subList(from, Math.min(slices.size(), from + (isRemote ? most : 1)));
  }

  public List<FileScan> scans() {
    return scans;
  }

  /** Before these cursors are read in turn: fetches for as many as there is room for. */
  public static void start(List<FileCursor> cursors) {
    List<Lookahead> all =
        cursors.stream().flatMap(cursor -> Stream.ofNullable(cursor.lookahead())).toList();
    if (all.isEmpty() || all.get(0).hasStarted()) {
      return;
    }
    AtomicLong room = new AtomicLong(ROOM - all.stream().mapToLong(Lookahead::heldBytes).sum());
    Overlap.forEach(
        true,
        all.stream().filter(lookahead -> !lookahead.hasStarted()).toList(),
        lookahead -> lookahead.start(room));
  }

  @Override
  public void close() {
    scans.forEach(FileScan::close);
  }
}
