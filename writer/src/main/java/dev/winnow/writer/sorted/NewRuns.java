package dev.winnow.writer.sorted;

import dev.winnow.format.index.sorted.Run;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.sorted.Coverage;
import dev.winnow.reader.sorted.LiveRun;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;

/**
 * Runs that are written but not yet committed, and those that they replace. A run only states facts
 * about files that never change, so it can be committed on top of whatever came meanwhile.
 */
public final class NewRuns {

  private final TableVersion table;
  private final RunEngine engine;
  private final Map<String, String> added = new HashMap<>();
  private final Set<String> replaced = new HashSet<>();
  private final List<Runnable> cleanups = new ArrayList<>();

  /** The version has the schema of the files that will be indexed. */
  public NewRuns(TableVersion table, RunEngine engine) {
    this.table = table;
    this.engine = engine;
  }

  /** Builds a run of each index for the files of a write, and takes small runs into it. */
  public void addWritten(List<FileEntry> files, MergePolicy policy) {
    if (!files.isEmpty()) {
      SortedIndex.of(table).forEach(index -> add(index, files, policy, true));
    }
  }

  /**
   * Builds one run for some uncovered files and for the runs that are due to be merged.
   *
   * @param isStrict whether a key that is too long is an error, or only leaves its file uncovered
   */
  void add(SortedIndex index, List<FileEntry> files, MergePolicy policy, boolean isStrict) {
    Coverage coverage = Coverage.of(table, index);
    List<FileEntry> all = new ArrayList<>(files);
    for (LiveRun run : policy.absorbed(coverage.runs(), rowsOf(files))) {
      all.addAll(run.files());
      replaced.add(run.name());
    }
    replaced.addAll(coverage.idle());
    build(index, all, isStrict);
  }

  /** Builds one run for all files, in place of those that the index has. */
  void rebuild(SortedIndex index) {
    replaced.addAll(RunLists.of(table, index));
    build(index, LiveFiles.of(table), true);
  }

  private void build(SortedIndex index, List<FileEntry> wanted, boolean isStrict) {
    List<FileEntry> files = wanted.stream().filter(file -> file.stored().rowCount() > 0).toList();
    if (files.isEmpty()) {
      return;
    }
    RunInput input = RunInput.of(index, files);
    List<RunInput.Survey> surveys = engine.survey(input);
    Set<Integer> declined = new HashSet<>();
    for (RunInput.Survey survey : surveys) {
      if (isStrict && survey.longestKey() > 0) {
        throw new IllegalArgumentException(
            "index %s: a row has a key of %d bytes, and the limit is %d (32 KB); index a prefix or a hash of the value, and put the whole of it in INCLUDE"
                .formatted(index.name(), survey.longestKey(), SortedIndex.MAX_KEY_BYTES));
      }
      declined.addAll(survey.declined());
    }
    List<Integer> indexed =
        IntStream.range(0, files.size()).filter(file -> !declined.contains(file)).boxed().toList();
    List<DataFile> parts = indexed.isEmpty() ? List.of() : engine.write(input, indexed, surveys);
    String name = "run-" + UUID.randomUUID() + ".index";
    cleanups.add(() -> parts.forEach(part -> input.plan().deleteFile(part.location())));
    cleanups.add(() -> table.storage().delete(index.folder() + name));
    List<Run.Source> sources = new ArrayList<>();
    for (FileEntry file : files) {
      sources.add(
          new Run.Source(
              file.stored().location(),
              file.stored().rowCount(),
              declined.contains(sources.size())));
    }
    Run.of(index.shape().schema(), sources, parts).write(table.storage(), index.folder() + name);
    added.put(index.id(), name);
  }

  private static long rowsOf(List<FileEntry> files) {
    return files.stream().mapToLong(file -> file.stored().rowCount()).sum();
  }

  public boolean isEmpty() {
    return added.isEmpty() && replaced.isEmpty();
  }

  /** The metadata of a version, with these runs in place of those that they replace. */
  public TableMetadata applyTo(TableVersion latest) {
    return RunLists.with(
        latest,
        index ->
            Stream.concat(
                    RunLists.of(latest, index).stream().filter(name -> !replaced.contains(name)),
                    Stream.ofNullable(added.get(index.id())))
                .toList());
  }

  /** Deletes the runs, which certainly were not committed. */
  public void discard() {
    cleanups.forEach(Runnable::run);
  }
}
