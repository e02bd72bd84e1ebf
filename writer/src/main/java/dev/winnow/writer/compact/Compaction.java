package dev.winnow.writer.compact;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.reader.query.Query;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.Replacement;
import dev.winnow.writer.commit.RewriteCommit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;

/** One run of compaction. Each step commits by itself, so a run that is stopped keeps its work. */
public final class Compaction {
  /** Writes the rows of rewrites, with {@link RewriteInput#writePlan}, wherever it likes. */
  public interface Engine {
    int cores();

    /** About how many stored bytes are rewritten between two commits. */
    default long stepBytes() {
      return STEP_BYTES_A_CORE * cores();
    }

    /** The new files of each rewrite, which one task writes. After a failure there are none. */
    List<List<DataFile>> runEach(TableVersion table, List<Rewrite> rewrites);

    /** The new files of a rewrite whose rows are shared out among tasks. */
    List<DataFile> runShared(TableVersion table, Rewrite rewrite);
  }

  /**
   * What a run has done. Files that it wrote and merged again count as neither removed nor added.
   *
   * @param skippedFiles those that other writers, or values that nobody checked, kept it from
   *     replacing
   */
  public record Report(
      int removedFiles,
      int addedFiles,
      long writtenBytes,
      long droppedRows,
      int commits,
      int skippedFiles) {}

  /** Moves, merges, merges of what shrank, and some more for rewrites that others spoilt. */
  private static final int MAX_ROUNDS = 8;

  private static final long STEP_BYTES_A_CORE = 512 << 20;
  private static final int MAX_STEP_FILES = 10_000;
  private static final long MIN_SHARED_BYTES = 32 << 20;
  private static final long MAX_TASK_BYTES = 2L << 30;

  private final StoredTable table;
  private final Engine engine;
  private final Set<String> added = new HashSet<>();
  private final Set<String> skipped = new HashSet<>();
  private Set<String> checked = Set.of();

  private int removedFiles;
  private long writtenBytes;
  private long droppedRows;
  private int commits;

  public Compaction(StoredTable table, Engine engine) {
    this.table = table;
    this.engine = engine;
  }

  /**
   * Compacts the files that may hold a row that passes a filter. Files that others add meanwhile
   * are left alone.
   *
   * @param settings in place of the table's own, such as the target file size
   */
  public Report compact(Filter where, Map<String, String> settings) {
    TableVersion start = table.current();
    List<FileEntry> files =
        where.equals(Filter.TRUE)
            ? LiveFiles.of(start)
            : ScanPlan.of(start, new Query(List.of(), where)).files();
    Set<String> chosen =
        files.stream()
            .map(file -> file.data().location())
            .collect(Collectors.toCollection(HashSet::new));
    Predicate<FileEntry> isOwn = this::hasAdded;
    Set<String> left = untrusted(start);
    left.retainAll(chosen);
    chosen.removeAll(left);
    for (int round = 0; round < MAX_ROUNDS; round++) {
      TableVersion version = table.current().withSettings(settings);
      List<FileEntry> candidates =
          LiveFiles.of(version).stream()
              .filter(isOwn.or(file -> chosen.contains(file.data().location())))
              .toList();
      // Chasing the deletes of a steady feed would rewrite the same rows in every round.
      FullPlanner planner = new FullPlanner(version, candidates, isOwn);
      List<Rewrite> moves = planner.moves(engine.stepBytes());
      List<Rewrite> rewrites = moves.isEmpty() ? planner.merges() : moves;
      skipped.clear();
      if (rewrites.isEmpty()) {
        break;
      }
      run(version, rewrites);
    }
    skipped.addAll(left);
    return report();
  }

  /**
   * Names the files of other engines that were found to hold the right values in their generated
   * columns. Others stay as they are, since readers trust every file that Winnow has written.
   */
  public Compaction trusting(Set<String> locations) {
    checked = locations;
    return this;
  }

  /** Merges the smallest files of buckets that have many, at a bounded cost. */
  public Report mergeSmallFiles() {
    TableVersion version = table.current();
    run(version, SmallFiles.merges(version, untrusted(version)));
    return report();
  }

  public boolean hasAdded(FileEntry file) {
    return added.contains(file.data().location());
  }

  private Set<String> untrusted(TableVersion version) {
    return GeneratedFilters.unchecked(version).stream()
        .map(file -> file.data().location())
        .filter(location -> !checked.contains(location))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private Report report() {
    return new Report(
        removedFiles, added.size(), writtenBytes, droppedRows, commits, skipped.size());
  }

  private void run(TableVersion version, List<Rewrite> rewrites) {
    long perCore = rewrites.stream().mapToLong(Rewrite::bytes).sum() / engine.cores();
    long twoFiles = 2 * Math.min(MAX_TASK_BYTES, version.settings().targetFileSize());
    long maxTaskBytes =
        Math.max(
            Math.max(MIN_SHARED_BYTES, twoFiles), Math.min(perCore + perCore / 3, MAX_TASK_BYTES));
    List<Rewrite> step = new ArrayList<>();
    long bytes = 0;
    int files = 0;
    for (Rewrite rewrite : rewrites) {
      if (!rewrite.isInPlace() || rewrite.bytes() > maxTaskBytes) {
        commit(version, List.of(rewrite), List.of(engine.runShared(version, rewrite)));
        continue;
      }
      step.add(rewrite);
      bytes += rewrite.bytes();
      files += rewrite.files().size();
      if (bytes >= engine.stepBytes() || files >= MAX_STEP_FILES) {
        commit(version, step, engine.runEach(version, step));
        step = new ArrayList<>();
        bytes = 0;
        files = 0;
      }
    }
    if (!step.isEmpty()) {
      commit(version, step, engine.runEach(version, step));
    }
  }

  private void commit(TableVersion version, List<Rewrite> step, List<List<DataFile>> written) {
    List<Replacement> replacements =
        IntStream.range(0, step.size())
            .mapToObj(i -> new Replacement(step.get(i).files(), written.get(i)))
            .toList();
    // With no key to gather rows by, each task of a move leaves a file of whatever size it read.
    boolean isSettled = step.get(0).isInPlace() || !WritePlan.of(version).keys().isEmpty();
    List<Replacement> done = new RewriteCommit(table, version, isSettled).commit(replacements);
    commits += done.isEmpty() ? 0 : 1;
    step.forEach(rewrite -> rewrite.files().forEach(file -> skipped.add(file.data().location())));
    for (Replacement replacement : done) {
      for (FileEntry file : replacement.old()) {
        skipped.remove(file.data().location());
        removedFiles += added.remove(file.data().location()) ? 0 : 1;
        droppedRows += file.deletedRows();
      }
      for (DataFile file : replacement.written()) {
        added.add(file.location());
        writtenBytes += file.fileSizeInBytes();
      }
    }
  }
}
