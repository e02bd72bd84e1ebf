package dev.winnow.writer.vacuum;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.table.TableVersion;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;

/** Lists the files of the runs that a table's sorted indexes have now. */
public final class RunFiles {
  private RunFiles() {}

  /**
   * Their locations, whether or not they exist. It throws if storage fails, since a list that is
   * too short could cost a table its indexes.
   */
  public static Set<String> of(TableVersion table) {
    Set<String> locations = new HashSet<>();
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
