package dev.winnow.reader.key;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * All that a task needs to find keys in one file.
 *
 * @param bounds of each key column; empty if they are unknown
 */
public record KeyFile(
    StoredFile stored, List<String> sidecars, @Nullable DeletionVector deletes, List<Bounds> bounds)
    implements Serializable {

  public static KeyFile of(FileEntry file, PrimaryKey key, TableIndexes indexes) {
    return new KeyFile(
        file.stored(),
        indexes.sidecarsOf(file.stored()),
        file.deletionVector(),
        key.columns().stream().map(file::bounds).toList());
  }

  /** Those of some rows that are not deleted. */
  public RoaringBitmap live(RoaringBitmap rows, Storage storage) {
    return deletes == null || rows.isEmpty()
        ? rows
        : deletes.survivors(rows, stored.rowCount(), storage);
  }

  public RoaringBitmap allRows() {
    return RoaringBitmap.bitmapOfRange(0, stored.rowCount());
  }
}
