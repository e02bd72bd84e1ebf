package dev.winnow.reader;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.FileList;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.manifest.RowOrigin;
import dev.winnow.reader.prune.FilePruner;
import dev.winnow.reader.prune.Pruning;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.prune.StepList;
import dev.winnow.reader.prune.Verdict;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.rows.ScanSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query against one snapshot, pruned to files and, as far as that is quick, to rows. Making one
 * reads manifests and indexes, and never a data file.
 */
public final class ScanPlan {
  /**
   * Past these numbers of files, or of rows, the tasks probe the indexes instead of the planner.
   */
  private static final int MAX_LOCAL_PROBES = 8192;

  static final int MAX_REMOTE_PROBES = 512;
  private static final long MAX_PROBED_ROWS = 500_000_000;

  private final TableVersion table;
  private final TableIndexes indexes;
  private final Query query;
  private final Pruning pruning;
  private final FilePruner filePruner;
  private final StorageChoice choice;
  private final ScanSpec spec;
  private final ScanCounters counters = new ScanCounters();
  private final List<FileEntry> live;
  private final List<PlannedFile> files;
  private final @Nullable IndexScan indexScan;
  private final Estimates estimates;

  private ScanPlan(
      TableVersion table,
      Query query,
      List<FileEntry> live,
      @Nullable IndexScan indexScan,
      boolean mayProbe) {
    this.live = live;
    this.indexScan = indexScan;
    this.table = table;
    this.query = query;
    indexes = TableIndexes.of(table);
    pruning = new Pruning(table, indexes, query);
    filePruner = new FilePruner(table, query, pruning);
    if (indexScan != null) {
      counters.addSkipped(indexScan.step().step(), indexScan.skipped());
    }
    files = keepNeeded(plan(survivors(), mayProbe));
    choice = StorageChoice.of(table, files);
    spec = new ScanSpec(table.storage(), query, pruning.rowPruner(), choice.rowSidecars());
    List<PlannedFile> all = new ArrayList<>(files);
    IndexScan.Reads reads = reads();
    if (reads != null) {
      reads.plans().forEach(run -> all.addAll(run.files));
    }
    estimates = new Estimates(table, query, all);
  }

  /** A plan that uses no sorted index. */
  public static ScanPlan of(TableVersion table, Query query) {
    return over(table, query, LiveFiles.of(table));
  }

  /** A plan for these files alone. */
  public static ScanPlan over(TableVersion table, Query query, List<FileEntry> files) {
    return new ScanPlan(table, query, files, null, true);
  }

  /** One split of these files, made without a look at their indexes. */
  public static Split unprobed(TableVersion table, Query query, List<FileEntry> files) {
    return new ScanPlan(table, query, files, null, false).wholeSplit();
  }

  /** A plan for what a sorted index leaves to do. */
  public static ScanPlan after(TableVersion table, Query query, IndexScan indexScan) {
    return new ScanPlan(table, query, LiveFiles.of(table), indexScan, true);
  }

  private IndexScan.@Nullable Reads reads() {
    return indexScan == null ? null : indexScan.reads();
  }

  private record Survivor(FileEntry entry, ScanFile file) {}

  private List<Survivor> survivors() {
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
    return Overlap.map(
            probes && !isLocal,
            survivors,
            s -> probes ? planner.probe(s.entry(), s.file()) : planner.assume(s.entry(), s.file()))
        .stream()
        .flatMap(Stream::ofNullable)
        .toList();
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

  public Query query() {
    return query;
  }

  /** The files that may hold a row of the result. */
  public List<FileEntry> files() {
    return files.stream().map(PlannedFile::entry).toList();
  }

  /** All that the snapshot holds, deleted rows too. */
  public Amount table() {
    if (live instanceof FileList snapshot) {
      return snapshot.amount();
    }
    return live.stream().map(file -> Amount.of(file.stored())).reduce(Amount.NONE, Amount::plus);
  }

  /** What planning skipped. The splits count the rest. */
  public ScanCounters plannedCounters() {
    ScanCounters copy = new ScanCounters();
    copy.add(counters);
    return copy;
  }

  /** The steps that apply, from coarse to fine. */
  public List<Explained> steps() {
    return steps(counters);
  }

  /** The steps that apply, and any other to which a run gave credit. */
  public List<Explained> steps(ScanCounters run) {
    List<Explained> steps = new ArrayList<>();
    Set<Step> effective = new HashSet<>(run.skipped().keySet());
    if (indexScan != null) {
      steps.add(indexScan.step());
      effective.remove(indexScan.step().step());
    }
    if (indexScan == null || !indexScan.files().isEmpty()) {
      steps.addAll(StepList.of(pruning, filePruner, table.layout(), this::isBuilt, effective));
    }
    return steps;
  }

  private boolean isBuilt(Index index) {
    if (live.isEmpty()) {
      return !index.isAutomatic();
    }
    List<FileEntry> sample = Estimates.sample(files.isEmpty() ? live : files());
    // The first file nearly always has it, and then the others need no request.
    return has(sample.get(0), index)
        || Overlap.map(
                Storage.isRemote(table.location()),
                sample.subList(1, sample.size()),
                file -> has(file, index))
            .contains(true);
  }

  private boolean has(FileEntry file, Index index) {
    try (FileIndexes built = indexes.open(file.stored())) {
      return built.size(index) != null;
    }
  }

  /** Whether the scan reads "row" or "column" storage; null if the table has only columns. */
  public @Nullable String storageForm() {
    return choice.label();
  }

  /** How large the result and the work are. */
  public Estimates estimates() {
    return estimates;
  }

  /** The whole scan as one split, to be read in this process. */
  public Split wholeSplit() {
    IndexScan.Reads reads = reads();
    return reads == null ? wholeFiles() : splitOf(reads.whole(wholeFiles()));
  }

  private Split wholeFiles() {
    return new Split(spec, files.stream().map(PlannedFile::whole).toList());
  }

  private Split splitOf(RowSource source) {
    return new Split(spec, List.of(), List.of(), source);
  }

  /** Splits of about equal work, for this many cores. */
  public List<Split> splits(int parallelism) {
    IndexScan.Reads reads = reads();
    List<Split> ofFiles = splitFiles(parallelism);
    return reads == null ? ofFiles : reads.tasks(ofFiles).stream().map(this::splitOf).toList();
  }

  private List<Split> splitFiles(int parallelism) {
    Aggregation aggregation = query.aggregation();
    if (files.isEmpty()) {
      return aggregation != null && aggregation.keys().isEmpty()
          ? List.of(wholeFiles())
          : List.of();
    }
    return new Splitter(spec, files).evenly(parallelism);
  }

  /** The layout under which all the files to read were written, if there is one. */
  public @Nullable Layout commonLayout() {
    if (reads() != null) {
      return null;
    }
    List<Integer> ids =
        files.stream()
            .map(file -> file.entry().name())
            .map(name -> name == null ? -1 : name.layoutId())
            .distinct()
            .toList();
    if (ids.isEmpty()) {
      return table.layout();
    }
    Layout first = ids.contains(-1) ? null : table.layout(ids.get(0));
    return first != null && ids.stream().map(table::layout).allMatch(first::arrangesLike)
        ? first
        : null;
  }

  /** How large the splits by bucket are at most. */
  public BucketSizes bucketSizes(int count) {
    return BucketSizes.of(files, count);
  }

  /** One split for each of this many hash partitions: a divisor of the common layout's buckets. */
  public List<Split> splitsByBucket(int count) {
    return new Splitter(spec, files).byBucket(count);
  }
}
