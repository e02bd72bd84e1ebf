package dev.winnow.writer.sorted;

import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.sorted.Coverage;
import java.util.List;
import java.util.function.Predicate;

/** Builds and merges the runs of sorted indexes, beside any readers and writers. */
public final class SortedRuns {
  private SortedRuns() {}

  /**
   * In each index, covers the chosen files that no run has, merges the runs that are due, and drops
   * the entries of files that are gone. It commits nothing if there is nothing to do.
   */
  public static void merge(
      StoredTable table, RunEngine engine, MergePolicy policy, Predicate<FileEntry> chosen) {
    TableVersion version = table.current();
    NewRuns runs = new NewRuns(version, engine);
    SortedIndex.of(version)
        .forEach(index -> runs.add(index, missing(version, index, chosen), policy, false));
    commit(table, runs);
  }

  /** The same for one index, with an error if a key is too long. */
  public static void cover(
      StoredTable table,
      TableVersion version,
      SortedIndex index,
      RunEngine engine,
      Predicate<FileEntry> chosen) {
    NewRuns runs = new NewRuns(version, engine);
    Coverage.checked(version, index);
    runs.add(index, missing(version, index, chosen), MergePolicy.THOROUGH, true);
    commit(table, runs);
  }

  /** Writes an index anew, as one run of all the version's files. */
  public static NewRuns rebuild(TableVersion version, SortedIndex index, RunEngine engine) {
    NewRuns runs = new NewRuns(version, engine);
    runs.rebuild(index);
    return runs;
  }

  public static void commit(StoredTable table, NewRuns runs) {
    if (!runs.isEmpty()) {
      table.update(runs::applyTo);
    }
  }

  private static List<FileEntry> missing(
      TableVersion version, SortedIndex index, Predicate<FileEntry> chosen) {
    Coverage coverage = Coverage.of(version, index);
    return coverage.uncovered().stream()
        .filter(chosen)
        .filter(file -> !coverage.declined().contains(file.stored().location()))
        .toList();
  }
}
