package dev.winnow.reader.prune;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.RowOrigin;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * All that a task needs to know of a file that the manifests could not rule out.
 *
 * @param verdicts one for each leaf of the query
 * @param orderBounds the bounds of a top-N's first column
 * @param within the only rows that can matter, for which alone the verdicts hold; absent for all
 */
public record ScanFile(
    StoredFile stored,
    RowOrigin origin,
    int granuleRows,
    List<String> sidecars,
    @Nullable DeletionVector deletes,
    List<Verdict> verdicts,
    @Nullable Bounds orderBounds,
    @Nullable RoaringBitmap within)
    implements Serializable {

  public ScanFile narrowedTo(RoaringBitmap rows, List<Verdict> known) {
    return new ScanFile(stored, origin, granuleRows, sidecars, deletes, known, orderBounds, rows);
  }

  /** How many rows can matter. */
  public int possibleRows() {
    return within == null ? stored.rowCount() : within.getCardinality();
  }

  public FileIndexes openIndexes(Storage storage) {
    return FileIndexes.open(storage, stored, sidecars);
  }
}
