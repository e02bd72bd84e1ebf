package dev.winnow.reader.rows;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.RowPruner;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import java.io.Serializable;
import java.util.Map;

/**
 * What all the splits of one scan share.
 *
 * @param rowSidecars those to read in place of their data files, by the data file's location
 */
public record ScanSpec(
    Storage storage, Query query, RowPruner pruner, Map<String, String> rowSidecars)
    implements Serializable {
  /** The rows of a file that its indexes leave, and that are not deleted. */
  public Candidates liveCandidates(ScanFile file, FileIndexes indexes, ScanCounters counters) {
    Candidates all = pruner.prune(file, indexes, counters);
    DeletionVector deletes = file.deletes();
    return deletes == null || all.rows().isEmpty()
        ? all
        : new Candidates(
            deletes.survivors(all.rows(), file.stored().rowCount(), storage), all.residuals());
  }
}
