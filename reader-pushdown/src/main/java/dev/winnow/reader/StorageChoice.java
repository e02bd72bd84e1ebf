package dev.winnow.reader;

import dev.winnow.format.layout.DataFileName;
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
 * @param label "row", "column" or both; absent where there is nothing but columns
 */
record StorageChoice(Map<String, String> rowSidecars, @Nullable String label) {
  static StorageChoice of(TableVersion table, List<PlannedFile> files) {
    Orientation orientation = table.layout().orientation();
    Map<String, String> sidecars =
        orientation == Orientation.HYBRID ? sidecarsThatPay(table, files) : Map.of();
    boolean readsRows = files.isEmpty() && orientation == Orientation.ROW;
    boolean readsColumns = false;
    for (PlannedFile file : files) {
      String location = file.file().stored().location();
      if (DataFileName.isRowFile(location) || sidecars.containsKey(location)) {
        readsRows = true;
      } else {
        readsColumns |= file.pages() > 0;
      }
    }
    if (readsRows) {
      return new StorageChoice(sidecars, readsColumns ? "row and column" : "row");
    }
    return new StorageChoice(sidecars, orientation == Orientation.COLUMN ? null : "column");
  }

  /** All the row sidecars if together they cost no more than the columns, and else none. */
  private static Map<String, String> sidecarsThatPay(TableVersion table, List<PlannedFile> files) {
    Map<String, String> sidecars = new HashMap<>();
    long savedPages = 0;
    for (PlannedFile file : files) {
      String sidecar = RowStorage.sidecarOf(table, file.entry());
      Candidates candidates = file.candidates();
      if (sidecar == null || file.pages() == 0) {
        continue;
      } else if (candidates == null || file.candidateRows() > RowStorage.MAX_LOOKUP_ROWS) {
        return Map.of();
      }
      savedPages +=
          file.pages()
              - FilePlanner.PAGES_TO_OPEN_A_FILE
              - RowStorage.pages(file.entry(), candidates.rows());
      sidecars.put(file.file().stored().location(), sidecar);
    }
    return savedPages >= 0 ? sidecars : Map.of();
  }
}
