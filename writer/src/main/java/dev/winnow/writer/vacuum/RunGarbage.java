package dev.winnow.writer.vacuum;

import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableVersion;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides the fate of the files of sorted runs. */
final class RunGarbage {
  private final TableVersion table;
  private final Instant olderThan;
  private final Set<String> used;
  private final Set<String> retired;

  /** The stems of the files of the runs that were finished, and are listed no more. */
  private final Set<String> replaced = new HashSet<>();

  /** Retired runs that were written after a time are kept, for a query that is under way. */
  RunGarbage(TableVersion table, Instant olderThan) {
    this.table = table;
    this.olderThan = olderThan;
    this.retired = RunLists.retired(table);
    this.used = RunFiles.of(table).stream().map(Storage::nameOf).collect(Collectors.toSet());
  }

  /** Must be asked about the descriptions of runs before their parts. */
  Fate fateOf(String location, String name) {
    if (used.contains(name)) {
      return Fate.KEPT;
    } else if (!name.startsWith("run-")) {
      return Fate.of(false, replaced.contains(References.stemOf(name)));
    }
    Instant written = FileStore.of(table.storage(), table.location()).modifiedAt(location);
    if (!retired.contains(name) || written == null || !written.isBefore(olderThan)) {
      return Fate.UNCLAIMED;
    }
    try {
      Run.read(table.storage(), location)
          .parts()
          .forEach(part -> replaced.add(References.stemOf(Storage.nameOf(part.location()))));
      return Fate.EXPIRED;
    } catch (DamagedFileException | UncheckedIOException e) {
      return Fate.UNCLAIMED;
    }
  }
}
