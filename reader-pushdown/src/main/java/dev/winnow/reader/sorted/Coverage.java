package dev.winnow.reader.sorted;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Faults;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.query.ScanCounters.Amount;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * How the runs of a sorted index share out the data files of a snapshot. No file is in two.
 *
 * @param runs those that can be used and cover some file
 * @param uncovered the files that a query must scan
 * @param declined the locations of those among them that cannot be indexed
 * @param idle the names of the runs that have nothing to say about the snapshot
 * @param covered the size of the files that the runs cover
 */
public record Coverage(
    SortedIndex index,
    List<LiveRun> runs,
    List<FileEntry> uncovered,
    Set<String> declined,
    Set<String> idle,
    Amount covered) {

  private static final Cache<TableVersion, Map<String, Coverage>> BY_VERSION =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  /** Is worked out once for a version, and again when one of the runs fails. */
  public static Coverage of(TableVersion table, SortedIndex index) {
    Map<String, Coverage> known = BY_VERSION.get(table, version -> new ConcurrentHashMap<>());
    Coverage coverage = known.get(index.id());
    if (coverage == null
        || coverage.runs.stream().anyMatch(run -> Faults.isPaused(run.location()))) {
      coverage = load(table, index);
      known.put(index.id(), coverage);
    }
    return coverage;
  }

  /** The same, after a look at whether each file of each run is in storage. */
  public static Coverage checked(TableVersion table, SortedIndex index) {
    for (LiveRun run : of(table, index).runs) {
      try {
        table.storage().size(run.location());
        for (FileEntry part : run.parts()) {
          if (table.storage().size(part.stored().location()) != part.stored().size()) {
            throw new DamagedFileException(part.stored().location(), "its size has changed");
          }
        }
      } catch (DamagedFileException | UncheckedIOException e) {
        LiveRun.failed(run.location(), e);
      }
    }
    return of(table, index);
  }

  private static Coverage load(TableVersion table, SortedIndex index) {
    Map<String, FileEntry> uncovered = new LinkedHashMap<>();
    LiveFiles.of(table).forEach(file -> uncovered.put(file.stored().location(), file));
    List<LiveRun> runs = new ArrayList<>();
    Set<String> declined = new HashSet<>();
    Set<String> idle = new HashSet<>();
    List<String> names = List.copyOf(RunLists.of(table, index));
    Iterator<@Nullable Run> stored =
        Overlap.map(
                Storage.isRemote(table.location()),
                names,
                name -> read(table, index.folder() + name, uncovered))
            .iterator();
    for (String name : names) {
      Run run = stored.next();
      if (run == null || !index.keys().stream().allMatch(key -> run.holds(key.column()))) {
        continue;
      }
      LiveRun live = new LiveRun(index, name, run, uncovered);
      List<String> refused =
          run.sources().stream()
              .filter(Run.Source::declined)
              .map(Run.Source::location)
              .filter(uncovered::containsKey)
              .toList();
      declined.addAll(refused);
      if (!live.files().isEmpty()) {
        runs.add(live);
      } else if (refused.isEmpty()) {
        idle.add(name);
      }
    }
    Amount covered =
        runs.stream()
            .flatMap(run -> run.files().stream())
            .map(file -> Amount.of(file.stored()))
            .reduce(Amount.NONE, Amount::plus);
    return new Coverage(index, runs, List.copyOf(uncovered.values()), declined, idle, covered);
  }

  /** Null if the run is missing or damaged. */
  private static @Nullable Run read(
      TableVersion table, String location, Map<String, FileEntry> files) {
    if (Faults.isPaused(location)) {
      return null;
    }
    try {
      Run run = Run.read(table.storage(), location);
      for (Run.Source source : run.sources()) {
        FileEntry file = files.get(source.location());
        if (file != null && file.stored().rowCount() != source.rows()) {
          throw new DamagedFileException(location, "it miscounts the rows of " + source.location());
        }
      }
      return run;
    } catch (DamagedFileException | UncheckedIOException e) {
      LiveRun.failed(location, e);
      return null;
    }
  }

  /** Whether every run has the column. */
  boolean holds(Term.Column column) {
    return runs.stream().allMatch(live -> live.run().holds(column));
  }
}
