package dev.winnow.writer.index;

import dev.winnow.format.index.IndexManifest;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.writer.key.Tombstones;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/** Lists the files under {@code _winnow/} that a version of a table refers to. */
public final class IndexFiles {
  private IndexFiles() {}

  /**
   * Their locations, whether or not they exist. It throws if storage fails, since a list that is
   * too short could cost a table its indexes.
   */
  public static Set<String> of(TableVersion table) {
    TableIndexes indexes = TableIndexes.of(table);
    Set<String> locations = new HashSet<>(Set.of(indexes.folder() + "claim"));
    String manifest = table.metadata().properties().get(IndexManifest.PROPERTY);
    if (manifest != null) {
      locations.add(indexes.folder() + manifest);
    }
    for (FileEntry file : LiveFiles.of(table)) {
      locations.addAll(indexes.sidecarsOf(file.stored()));
      Stream.ofNullable(RowStorage.sidecarOf(table, file)).forEach(locations::add);
    }
    Tombstones.of(table).files().forEach(file -> locations.add(indexes.ownSidecar(file.stored())));
    for (SortedIndex index : SortedIndex.of(table)) {
      for (String name : RunLists.of(table, index)) {
        locations.add(index.folder() + name);
        for (DataFile part : parts(table, index.folder() + name)) {
          locations.add(part.location());
          locations.add(
              TableIndexes.of(index.shape()).ownSidecar(new StoredFile(part.location(), 0, 0)));
        }
      }
    }
    return locations;
  }

  /** None if the run's description is missing or damaged, as nothing can use them then. */
  private static List<DataFile> parts(TableVersion table, String run) {
    try {
      return Run.read(table.storage(), run).parts();
    } catch (DamagedFileException | UncheckedIOException e) {
      if (DamagedFileException.isLasting(e)) {
        return List.of();
      }
      throw e;
    }
  }
}
