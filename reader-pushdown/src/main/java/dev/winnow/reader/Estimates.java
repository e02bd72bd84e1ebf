package dev.winnow.reader;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** How many rows a planned scan returns, and how much work it is. */
public final class Estimates {
  /** One thread decodes this many pages in about the time that it takes to run an empty job. */
  private static final long CHEAP_LOCAL_PAGES = 5000;

  /**
   * On remote storage each page may be a request, of which one process runs about a hundred at
   * once.
   */
  private static final long CHEAP_REMOTE_PAGES = 2000;

  /** The system property that sets another number, for a driver with a slow link to the store. */
  public static final String REMOTE_PAGES_PROPERTY = "winnow.driver.remotePages";

  private static final long TINY_ROWS = 32_768;
  private static final long TINY_BYTES = 32 << 20;
  private static final int FEW_LISTED_VALUES = 256;

  /** In a search, skip indexes rule out this many rows for each that they leave. */
  private static final int SEARCH_RATIO = 8;

  /** Allows for several matches in each granule that a search leaves. */
  private static final int ROWS_A_MATCH = 128;

  private static final int SAMPLE_FILES = 8;
  private static final int TYPICAL_TEXT_BYTES = 24;
  private static final int TYPICAL_COMPRESSION = 3;

  private final TableVersion table;
  private final Query query;
  private final List<PlannedFile> files;
  private final ScanCounters counters;
  private final Map<Term.Column, ColumnStatistics> statistics = new ConcurrentHashMap<>();

  Estimates(TableVersion table, Query query, List<PlannedFile> files, ScanCounters counters) {
    this.counters = counters;
    this.table = table;
    this.query = query;
    this.files = files;
  }

  /** A few elements, spread evenly from the last to the first. */
  static <T> List<T> sample(List<T> all) {
    int count = Math.min(SAMPLE_FILES, all.size());
    return IntStream.range(0, count)
        .mapToObj(
            i -> all.get((int) ((all.size() - 1L) * (count - 1 - i) / Math.max(1, count - 1))))
        .toList();
  }

  /** About how many rows pass the filter, before any aggregation and up to the limit. */
  public long rows() {
    return Math.min(query.limit(), files.stream().mapToLong(PlannedFile::likelyRows).sum());
  }

  /** About how much memory those rows take. */
  public long bytes() {
    return (long) Math.ceil(rows() * rowBytes());
  }

  /** The rows that indexes could not rule out, deleted ones too. */
  public long candidateRows() {
    return files.stream().mapToLong(PlannedFile::candidateRows).sum();
  }

  /** About how many pages are decoded, if no limit ends the scan early. */
  public long pages() {
    return files.stream().mapToLong(PlannedFile::pages).sum();
  }

  /** The whole split returns no more rows than this. */
  public long maxRows() {
    Aggregation aggregation = query.aggregation();
    return aggregation != null && aggregation.keys().isEmpty()
        ? 1
        : Math.min(query.limit(), files.stream().mapToLong(PlannedFile::maxRows).sum());
  }

  /** At least so many rows pass the filter. */
  public long minRows() {
    return files.stream().mapToLong(PlannedFile::minRows).sum();
  }

  long fileRows() {
    return files.stream().mapToLong(PlannedFile::rowCount).sum();
  }

  public ColumnStatistics statistics(Term.Column column) {
    return statistics.computeIfAbsent(column, this::collect);
  }

  private ColumnStatistics collect(Term.Column column) {
    // Buckets share no value of a distribution key that is one column.
    boolean isKey = table.layout().distributionKey().equals(List.of(column));
    int disjointParts = isKey ? Math.min(files.size(), table.layout().bucketCount()) : 1;
    return ColumnStatistics.of(column, files, sample(files), table.storage(), disjointParts);
  }

  /** Whether one thread finishes the scan sooner than a job would. */
  public boolean isCheap() {
    double pages = pages();
    long certain = minRows();
    long possible = files.stream().mapToLong(PlannedFile::maxRows).sum();
    if (query.hasLimit() && certain >= query.limit()) {
      pages = Math.min(pages, pagesUntilLimit((double) certain / possible));
    }
    boolean isLocal = !Storage.isRemote(table.location());
    return pages
            <= (isLocal
                ? CHEAP_LOCAL_PAGES
                : Long.getLong(REMOTE_PAGES_PROPERTY, CHEAP_REMOTE_PAGES))
        && pages * pageBytes() <= CHEAP_LOCAL_PAGES * (16 << 10);
  }

  /** Whether the scan is cheap, and few rows are expected to pass its filter. */
  public boolean isTiny() {
    return (isSmall(rows()) || isSearch()) && isCheap();
  }

  /** What skip indexes found in few granules is likely to be rare within those too. */
  private boolean isSearch() {
    long ruledOut =
        counters.skipped().entrySet().stream()
            .filter(step -> step.getKey().mechanism() == Step.Mechanism.INDEX)
            .mapToLong(step -> step.getValue().rows())
            .sum();
    return ruledOut >= SEARCH_RATIO * candidateRows()
        && isSmall(minRows() + candidateRows() / ROWS_A_MATCH);
  }

  /** Whether a split of the scan is sure to return little, however much it reads. */
  public boolean hasSmallResult() {
    long rows = maxRows();
    Aggregation aggregation = query.aggregation();
    if (rows > TINY_ROWS && aggregation != null) {
      List<Term.Column> keys =
          aggregation.keys().stream().flatMap(key -> key.inputs().stream()).distinct().toList();
      boolean isRemote = Storage.isRemote(table.location());
      if (isRemote && !keys.isEmpty() && files.size() > FileSelector.MAX_REMOTE_PROBES) {
        return false;
      }
      rows = 0;
      for (int from = 0, step = isRemote ? files.size() : 1;
          from < files.size() && rows <= TINY_ROWS;
          from += step) {
        for (long groups :
            Overlap.map(
                isRemote, files.subList(from, from + step), file -> maxGroups(file, keys))) {
          rows += groups;
        }
      }
    }
    return isSmall(rows);
  }

  private boolean isSmall(long rows) {
    return rows <= TINY_ROWS && rows * rowBytes() <= TINY_BYTES;
  }

  private long maxGroups(PlannedFile file, List<Term.Column> keys) {
    double groups = 1;
    try (FileIndexes indexes = file.file().openIndexes(table.storage())) {
      for (Term.Column key : keys) {
        groups *=
            Math.min(groupsOf(listedValues(key), file), groupsOf(indexes.distinctCount(key), file));
      }
    }
    return (long) Math.min(groups, file.maxRows());
  }

  /** Null makes one more group. */
  private static long groupsOf(@Nullable Integer values, PlannedFile file) {
    return values == null ? file.maxRows() : values + 1;
  }

  /** How many values the filter leaves to a column, if it lists them. */
  @Nullable Integer listedValues(Term.Column column) {
    for (Filter part : query.filter().conjuncts()) {
      if (part instanceof Filter.In in && in.term().equals(column)) {
        List<Value> values = in.values().points(FEW_LISTED_VALUES);
        return values == null ? null : values.size();
      }
    }
    return null;
  }

  private double pagesUntilLimit(double certainShare) {
    double fetches = (double) query.limit() * query.columns().size();
    double density = (double) minRows() / fileRows();
    if (query.order().isEmpty()) {
      return fetches / Math.max(1, density * table.layout().granularity()) / certainShare;
    }
    // A granule's bound belongs to a passing row as often as any row passes, and the search's
    // last round reads up to half as much again.
    return fetches + 1.5 * query.limit() / density + files.size();
  }

  private double pageBytes() {
    return rowBytes()
        / Math.max(1, query.resultInputs().size())
        * table.layout().granularity()
        / TYPICAL_COMPRESSION;
  }

  /** About how much memory one row takes. */
  public double rowBytes() {
    List<PlannedFile> sample = sample(files);
    double rows = Math.max(1, sample.stream().mapToLong(PlannedFile::rowCount).sum());
    double bytes = Long.BYTES;
    for (Term.Column column : query.resultInputs()) {
      if (column.type().isPrimitiveType() && ValueKind.of(column.type()) == ValueKind.LONG) {
        bytes += Long.BYTES;
        continue;
      }
      Set<Integer> ids = TypeUtil.getProjectedIds(Types.StructType.of(column.field()));
      long stored =
          sample.stream().mapToLong(f -> ids.stream().mapToLong(f.entry()::columnSize).sum()).sum();
      bytes += Math.max(TYPICAL_TEXT_BYTES * ids.size(), TYPICAL_COMPRESSION * stored / rows);
    }
    return bytes;
  }
}
