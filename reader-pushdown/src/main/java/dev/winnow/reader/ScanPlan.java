package dev.winnow.reader;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.FileList;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import dev.winnow.reader.query.Step;
import dev.winnow.reader.rows.ScanSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query against one snapshot, pruned to files and, as far as that is quick, to rows. Making one
 * reads manifests and indexes, and never a data file.
 */
public final class ScanPlan {
  private final TableVersion table;
  private final Query query;
  private final FileSelector selector;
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
    selector = new FileSelector(table, query, counters);
    if (indexScan != null) {
      counters.addSkipped(indexScan.step().step(), indexScan.skipped());
    }
    files = selector.select(live, indexScan, mayProbe);
    choice = StorageChoice.of(table, files);
    spec = new ScanSpec(table.storage(), query, selector.rowPruner(), choice.rowSidecars());
    List<PlannedFile> all = new ArrayList<>(files);
    IndexScan.Reads reads = reads();
    if (reads != null) {
      reads.plans().forEach(run -> all.addAll(run.files));
    }
    estimates = new Estimates(table, query, all, counters);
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
      steps.addAll(selector.steps(this::isBuilt, effective));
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
    try (FileIndexes built = TableIndexes.of(table).open(file.stored())) {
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
