package dev.winnow.spark.catalog;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableFolder;

/**
 * Where a table is.
 *
 * @param isManaged whether the catalog chose the folder, and so deletes it with the table
 */
public record Place(StoredTable table, boolean isManaged) {
  /** A location that the user gave. */
  public static Place external(String path) {
    return new Place(SessionStorage.table(SessionStorage.qualify(path)), false);
  }

  TableFolder folder() {
    return new TableFolder(table.storage(), table.location());
  }
}
