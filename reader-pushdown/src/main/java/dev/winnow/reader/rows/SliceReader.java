package dev.winnow.reader.rows;

import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.query.ScanCounters;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the passing rows of slices in turn, with one file open at a time. */
public final class SliceReader implements AutoCloseable {
  private final ScanSpec spec;
  private final Iterator<FileSlice> slices;
  private final ScanCounters counters;
  private final Function<FileScan, RoaringBitmap> rowsToRead;
  private @Nullable StoredFile file;
  private @Nullable FileScan scan;
  private FileScan.@Nullable Cursor cursor;

  /** The function is called as each slice is opened, and picks among its candidates. */
  public SliceReader(
      ScanSpec spec,
      List<FileSlice> slices,
      ScanCounters counters,
      Function<FileScan, RoaringBitmap> rowsToRead) {
    this.spec = spec;
    this.slices = slices.iterator();
    this.counters = counters;
    this.rowsToRead = rowsToRead;
  }

  /** The next rows, or null at the end. Their columns can be read until the next call. */
  public @Nullable RowBatch next() {
    RowBatch rows = cursor == null ? null : cursor.next();
    while (rows == null && slices.hasNext()) {
      close();
      FileSlice slice = slices.next();
      file = slice.file().stored();
      scan = new FileScan(spec, slice, counters);
      cursor = scan.passing(rowsToRead.apply(scan));
      rows = cursor.next();
    }
    if (rows == null) {
      close();
    }
    return rows;
  }

  /** The file of the last rows. */
  @Nullable StoredFile currentFile() {
    return file;
  }

  @Override
  public void close() {
    cursor = null;
    if (scan != null) {
      scan.close();
      scan = null;
    }
  }
}
