package dev.winnow.spark.metadata;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.history.HistoryTable;
import dev.winnow.spark.index.IndexesTable;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Every metadata table, by the name that follows a table's own. */
public final class MetadataTables {
  private static final Map<String, MetadataTable.Kind> ALL =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    ALL.put("files", new FilesTable());
    ALL.put("indexes", new IndexesTable());
    ALL.put("query_history", new HistoryTable());
    ALL.put("snapshots", new SnapshotsTable());
  }

  private MetadataTables() {}

  public static boolean has(String kind) {
    return ALL.containsKey(kind);
  }

  public static MetadataTable of(String tableName, TableVersion table, String kind) {
    return new MetadataTable(tableName + "." + kind, table, Objects.requireNonNull(ALL.get(kind)));
  }
}
