package dev.winnow.writer.index;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexManifest;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.data.DataReader;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Builds indexes for data files that are already in a table. Each file gets one more sidecar, which
 * counts once it is committed; no data file changes, so readers and writers go on undisturbed.
 *
 * @param wanted the indexes to build wherever they are missing or damaged, as the key index always
 *     is
 */
public record LateIndexes(TableIndexes table, List<Index> wanted) implements Serializable {
  /** A sidecar that is written but not yet committed. */
  public record Built(String dataFile, String sidecarName) implements Serializable {}

  /** Reads only the columns that the file's missing indexes need. Null if none is missing. */
  public @Nullable Built build(StoredFile file) {
    List<Index> missing;
    KeyIndex key = table.key();
    try (FileIndexes present = table.open(file)) {
      // A sidecar is repaired whole, whichever of its indexes was asked for.
      missing =
          (present.faults().isEmpty() ? wanted : table.all())
              .stream().filter(present::needsBuilding).toList();
      key = key != null && present.needsBuilding(key) ? key : null;
    }
    if (missing.isEmpty() && key == null) {
      return null;
    }
    int[] rows = IntStream.range(0, file.rowCount()).toArray();
    String name = TableIndexes.newSidecarName();
    try (DataReader data = new DataReader(table.storage(), file)) {
      SidecarWriter.build(
              missing, key, table.granuleRows(), column -> data.read(column, rows, rows.length))
          .write(table.storage(), table.folder() + name, file);
    }
    return new Built(file.location(), name);
  }

  /** Adds sidecars to the table's newest index manifest, whoever has committed meanwhile. */
  public static void commit(StoredTable table, List<Built> sidecars) {
    if (sidecars.isEmpty()) {
      return;
    }
    table.update(
        version -> changed(version, listed -> sidecars.forEach(built -> add(listed, built))));
  }

  private static void add(Map<String, List<String>> listed, Built built) {
    listed.merge(
        built.dataFile(),
        List.of(built.sidecarName()),
        (older, newer) -> Stream.concat(older.stream(), newer.stream()).toList());
  }

  /** The table's metadata with a manifest that lacks the files whose sidecars were all deleted. */
  public static TableMetadata forgetting(TableVersion table, Set<String> deletedNames) {
    return changed(table, listed -> listed.values().removeIf(deletedNames::containsAll));
  }

  private static TableMetadata changed(
      TableVersion version, Consumer<Map<String, List<String>>> change) {
    TableIndexes indexes = TableIndexes.of(version);
    Map<String, List<String>> listed = indexes.manifestToChange().sidecars();
    Map<String, List<String>> merged = new HashMap<>(listed);
    change.accept(merged);
    if (merged.equals(listed)) {
      return version.metadata();
    }
    String name = "manifest-" + UUID.randomUUID() + ".index";
    new IndexManifest(merged).write(version.storage(), indexes.folder() + name);
    return TableMetadata.buildFrom(version.metadata())
        .setProperties(Map.of(IndexManifest.PROPERTY, name))
        .build();
  }
}
