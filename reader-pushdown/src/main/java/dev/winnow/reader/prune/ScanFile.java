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

/**
 * All that a task needs to know of a file that the manifests could not rule out.
 *
 * @param verdicts one for each leaf of the query
 * @param orderBounds the bounds of a top-N's first column
 */
public record ScanFile(
    StoredFile stored,
    RowOrigin origin,
    int granuleRows,
    List<String> sidecars,
    @Nullable DeletionVector deletes,
    List<Verdict> verdicts,
    @Nullable Bounds orderBounds)
    implements Serializable {

  public FileIndexes openIndexes(Storage storage) {
    return FileIndexes.open(storage, stored, sidecars);
  }
}
