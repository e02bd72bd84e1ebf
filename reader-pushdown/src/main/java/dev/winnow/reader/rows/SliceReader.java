package dev.winnow.reader.rows;

import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the passing rows of slices in turn, with one wave of files open at a time. */
public final class SliceReader implements AutoCloseable {
  private final ScanSpec spec;
  private final List<FileSlice> slices;
  private final ScanCounters counters;
  private final Function<FileScan, RoaringBitmap> rowsToRead;
  private final long window;
  private @Nullable StoredFile file;
  private @Nullable Wave wave;
  private List<FileCursor> cursors = List.of();
  private int opened;
  private int turn;

  /** The function is called as each slice is opened, and picks among its candidates. */
  public SliceReader(
      ScanSpec spec,
      List<FileSlice> slices,
      ScanCounters counters,
      Function<FileScan, RoaringBitmap> rowsToRead) {
    this(spec, slices, counters, rowsToRead, ReadAhead.WINDOW);
  }

  SliceReader(
      ScanSpec spec,
      List<FileSlice> slices,
      ScanCounters counters,
      Function<FileScan, RoaringBitmap> rowsToRead,
      long window) {
    this.window = window;
    this.spec = spec;
    this.slices = slices;
    this.counters = counters;
    this.rowsToRead = rowsToRead;
  }

  /** The next rows, or null at the end. Their columns can be read until the next call. */
  public @Nullable RowBatch next() {
    RowBatch rows = wave == null ? null : cursors.get(turn).next();
    while (rows == null && advance()) {
      rows = cursors.get(turn).next();
    }
    return rows;
  }

  private boolean advance() {
    if (wave != null && turn + 1 < cursors.size()) {
      wave.scans().get(turn++).close();
    } else {
      close();
      if (opened == slices.size()) {
        return false;
      }
      // A limit may be reached in any file, so its waves grow from a small one.
      int most =
          spec.query().hasLimit() ? Math.min(Wave.MAX_FILES, 4 + 3 * opened) : Wave.MAX_FILES;
      Wave next = new Wave(spec, Wave.next(slices, opened, most), counters, window);
      wave = next;
      opened += next.scans().size();
      cursors = next.scans().stream().map(scan -> scan.passing(rowsToRead.apply(scan))).toList();
      turn = 0;
    }
    file = slices.get(opened - cursors.size() + turn).file().stored();
    Wave.start(cursors.subList(turn, cursors.size()));
    return true;
  }

  /** The file of the last rows. */
  @Nullable StoredFile currentFile() {
    return file;
  }

  @Override
  public void close() {
    cursors = List.of();
    if (wave != null) {
      wave.close();
      wave = null;
    }
  }
}
