package dev.winnow.writer.commit;

import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.manifest.RowOrigin;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** New files that hold, with their row ids, just the rows that were live in some old files. */
public record Replacement(List<FileEntry> old, List<DataFile> written) {
  public Replacement {
    long live = old.stream().mapToLong(file -> file.stored().rowCount() - file.deletedRows()).sum();
    long copied = written.stream().mapToLong(DataFile::recordCount).sum();
    if (live != copied) {
      throw new IllegalStateException(
          "A rewrite of %s and its neighbours gave %d rows in place of %d, and was not committed"
              .formatted(old.get(0).data().location(), copied, live));
    }
  }

  /**
   * The positions, in each new file, of the rows that others have deleted from the old files since.
   * Null if the old files have changed in any other way.
   *
   * @param live the table's files now, by location
   */
  @Nullable List<RoaringBitmap> lateDeletes(Storage storage, Map<String, FileEntry> live) {
    RowFetcher rowIds = new RowFetcher(storage, List.of(RowColumn.ROW_ID.column()));
    LongStream.Builder deleted = LongStream.builder();
    for (FileEntry then : old) {
      FileEntry now = live.get(then.data().location());
      if (now == null) {
        return null;
      }
      RoaringBitmap before = then.deletedPositions(storage);
      RoaringBitmap after = now.deletedPositions(storage);
      if (!after.contains(before)) {
        return null;
      }
      rowIds.fetch(
          then.stored(),
          RoaringBitmap.andNot(after, before),
          (rows, stored) -> {
            Vector ids =
                RowOrigin.of(then.data())
                    .values(RowColumn.ROW_ID, then.stored(), rows, rows.length, stored.get(0));
            Arrays.stream(((LongVector) ids).values(), 0, rows.length).forEach(deleted);
          });
    }
    long[] ids = deleted.build().sorted().toArray();
    List<RoaringBitmap> positions = written.stream().map(file -> find(rowIds, file, ids)).toList();
    // Another engine may have given two rows one id.
    return positions.stream().mapToLong(RoaringBitmap::getLongCardinality).sum() == ids.length
        ? positions
        : null;
  }

  private static RoaringBitmap find(RowFetcher rowIds, DataFile file, long[] ids) {
    RoaringBitmap found = new RoaringBitmap();
    rowIds.fetch(
        new StoredFile(
            file.location(), file.fileSizeInBytes(), Math.toIntExact(file.recordCount())),
        RoaringBitmap.bitmapOfRange(0, ids.length == 0 ? 0 : file.recordCount()),
        (rows, stored) -> {
          long[] values = ((LongVector) stored.get(0).flatten()).values();
          for (int i = 0; i < rows.length; i++) {
            if (Arrays.binarySearch(ids, values[i]) >= 0) {
              found.add(rows[i]);
            }
          }
        });
    return found;
  }
}
