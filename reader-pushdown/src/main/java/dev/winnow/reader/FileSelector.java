package dev.winnow.reader;

import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.FileList;
import dev.winnow.reader.manifest.RowOrigin;
import dev.winnow.reader.prune.FilePruner;
import dev.winnow.reader.prune.Pruning;
import dev.winnow.reader.prune.RowPruner;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.prune.StepList;
import dev.winnow.reader.prune.Verdict;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.rows.ScanSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Narrows a snapshot to the files that a query needs: by manifests, by indexes, by its limit. */
final class FileSelector {
  /**
   * Past these numbers of files, or of rows, the tasks probe the indexes instead of the planner.
   */
  private static final int MAX_LOCAL_PROBES = 8192;

  static final int MAX_REMOTE_PROBES = 512;
  private static final long MAX_PROBED_ROWS = 500_000_000;

  /** Probing so many local files takes longer than the start of a thread. */
  private static final int FILES_WORTH_A_THREAD = 8;

  private record Survivor(FileEntry entry, ScanFile file) {}

  private final TableVersion table;
  private final TableIndexes indexes;
  private final Query query;
  private final Pruning pruning;
  private final FilePruner filePruner;
  private final ScanCounters counters;

  /** One that counts what it skips. */
  FileSelector(TableVersion table, Query query, ScanCounters counters) {
    this.table = table;
    this.query = query;
    this.counters = counters;
    indexes = TableIndexes.of(table);
    pruning = new Pruning(table, indexes, query);
    filePruner = new FilePruner(table, query, pruning);
  }

  RowPruner rowPruner() {
    return pruning.rowPruner();
  }

  /** The files to read, in that order: of the live ones, or of those that a sorted index leaves. */
  List<PlannedFile> select(List<FileEntry> live, @Nullable IndexScan indexScan, boolean mayProbe) {
    return keepNeeded(plan(survivors(live, indexScan), mayProbe));
  }

  /** The steps that apply, given which indexes are built and which steps had an effect. */
  List<Explained> steps(Predicate<Index> isBuilt, Set<Step> effective) {
    return StepList.of(pruning, filePruner, table.layout(), isBuilt, effective);
  }

  private List<Survivor> survivors(List<FileEntry> live, @Nullable IndexScan indexScan) {
    List<Survivor> survivors = new ArrayList<>();
    List<FileEntry> files = indexScan == null ? live : indexScan.files();
    if (files instanceof FileList snapshot) {
      files = snapshot.without(group -> filePruner.rulesOut(group, counters));
    }
    for (FileEntry entry : files) {
      List<Verdict> verdicts = filePruner.judge(entry, counters);
      if (verdicts != null && entry.deletedRows() < entry.stored().rowCount()) {
        DataFileName name = entry.name();
        ScanFile file =
            new ScanFile(
                entry.stored(),
                RowOrigin.of(entry.data()),
                (name == null ? table.layout() : table.layout(name.layoutId())).granularity(),
                indexes.sidecarsOf(entry.stored()),
                entry.deletionVector(),
                verdicts,
                query.order().isEmpty() ? null : entry.bounds(query.order().get(0).column()),
                null);
        survivors.add(
            new Survivor(
                entry,
                indexScan == null
                    ? file
                    : indexScan.narrow(file, pruning.rowPruner().conjuncts(), counters)));
      }
    }
    return survivors;
  }

  private List<PlannedFile> plan(List<Survivor> survivors, boolean mayProbe) {
    boolean isLocal = !Storage.isRemote(table.location());
    boolean probes =
        mayProbe
            && survivors.size() <= (isLocal ? MAX_LOCAL_PROBES : MAX_REMOTE_PROBES)
            && survivors.stream().mapToLong(s -> s.file().possibleRows()).sum() <= MAX_PROBED_ROWS;
    FilePlanner planner =
        new FilePlanner(
            new ScanSpec(table.storage(), query, pruning.rowPruner(), Map.of()), counters);
    Function<Survivor, @Nullable PlannedFile> ofOne =
        s -> probes ? planner.probe(s.entry(), s.file()) : planner.assume(s.entry(), s.file());
    boolean isWorthCores = probes && isLocal && survivors.size() >= FILES_WORTH_A_THREAD;
    List<@Nullable PlannedFile> planned =
        isWorthCores
            ? Overlap.onCores(survivors, ofOne)
            : Overlap.map(probes && !isLocal, survivors, ofOne);
    return planned.stream().flatMap(Stream::ofNullable).toList();
  }

  private List<PlannedFile> keepNeeded(List<PlannedFile> planned) {
    List<PlannedFile> needed = FewestFiles.of(planned, query);
    if (needed.size() < planned.size()) {
      Set<PlannedFile> kept = Collections.newSetFromMap(new IdentityHashMap<>());
      kept.addAll(needed);
      for (PlannedFile file : planned) {
        if (!kept.contains(file)) {
          counters.narrowed(
              Step.Mechanism.LIMIT.step(), file.file().stored(), file.candidateRows(), 0);
        }
      }
    }
    return needed;
  }
}
