package dev.winnow.reader;

import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.prune.Candidates;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which form of its files a scan reads.
 *
 * @param rowSidecars those to read in place of their data files, by the data file's location
 * @param label "row" or "column"; absent for a table that has only columns
 */
record StorageChoice(Map<String, String> rowSidecars, @Nullable String label) {
  /** Takes the row sidecars if, over all files, they cost less than the columns. */
  static StorageChoice of(TableVersion table, List<PlannedFile> files) {
    Orientation orientation = table.layout().orientation();
    if (orientation != Orientation.HYBRID) {
      return new StorageChoice(Map.of(), orientation == Orientation.ROW ? "row" : null);
    }
    Map<String, String> sidecars = new HashMap<>();
    long savedPages = 0;
    for (PlannedFile file : files) {
      String sidecar = RowStorage.sidecarOf(table, file.entry());
      Candidates candidates = file.candidates();
      if (sidecar == null || file.pages() == 0) {
        continue;
      } else if (candidates == null || file.candidateRows() > RowStorage.MAX_LOOKUP_ROWS) {
        return new StorageChoice(Map.of(), "column");
      }
      savedPages +=
          file.pages()
              - FilePlanner.PAGES_TO_OPEN_A_FILE
              - RowStorage.pages(file.entry(), candidates.rows());
      sidecars.put(file.file().stored().location(), sidecar);
    }
    return savedPages >= 0 && !sidecars.isEmpty()
        ? new StorageChoice(sidecars, "row")
        : new StorageChoice(Map.of(), "column");
  }
}
