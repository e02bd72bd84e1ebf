package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.IndexScan;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ScanCounters.Amount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Plans a query through the table's best sorted index, or as a scan where that is cheaper. */
public final class IndexPlanner {
  /** So few granules of each run are read in less time than planning a scan would take. */
  private static final int FEW_GRANULES = 4;

  /**
   * Planning a scan is taken to cost this many pages for each file that the index covers, up to a
   * cap, since manifests rule out most of many files. An index that costs less is not compared.
   */
  private static final int PAGES_A_PROBE = 4;

  private static final int MAX_PLANNING_PAGES = 256;

  /** A scan tests about this many rows in the time that it takes to locate one entry. */
  private static final int ROWS_AN_ENTRY = 64;

  /** The planner holds the position of each entry that it finds. */
  private static final int MAX_LOCATED = 1 << 20;

  private final TableVersion table;
  private final Query query;
  private final boolean mayCover;

  private final Ordering ordering;

  /** Whether the splits, one after the other, must give the rows in that order. */
  private final boolean keepsOrder;

  private @Nullable ScanPlan scan;
  private @Nullable Query withImplied;

  /**
   * One index and the plans of its runs.
   *
   * @param isOrdered whether the query needs no more than a walk along the index
   */
  private record Option(IndexMatch match, boolean covers, boolean isOrdered, List<ScanPlan> runs) {
    long candidates() {
      return runs.stream().mapToLong(run -> run.estimates().candidateRows()).sum();
    }

    long cost() {
      long entries = isOrdered ? Math.min(match.ordering().limit(), candidates()) : candidates();
      return covers ? entries : 4 * entries + 1;
    }

    boolean isFew() {
      return candidates()
          <= (long) FEW_GRANULES
              * runs.size()
              * match.coverage().index().shape().layout().granularity();
    }
  }

  private IndexPlanner(TableVersion table, Query query, boolean mayCover, @Nullable Ordering kept) {
    this.table = table;
    this.query = query;
    this.mayCover = mayCover;
    this.ordering = kept != null ? kept : Ordering.of(query);
    this.keepsOrder = kept != null;
  }

  /** The cheapest plan, which may take rows from an index and leave data files unread. */
  public static ScanPlan cheapest(TableVersion table, Query query) {
    return new IndexPlanner(table, query, true, null).indexedOrScan();
  }

  /** The cheapest plan that takes every row from its data file. */
  public static ScanPlan fromDataFiles(TableVersion table, Query query) {
    return new IndexPlanner(table, query, false, null).indexedOrScan();
  }

  /**
   * A plan whose splits, one after the other, give the rows in an order; null if no index has that
   * order, or a sort is the better way. The columns that the order reads must be among those
   * returned, and a limit of the query must be that of the order.
   */
  public static @Nullable ScanPlan inOrder(TableVersion table, Query query, Ordering order) {
    return new IndexPlanner(table, query, true, order).indexed();
  }

  private ScanPlan indexedOrScan() {
    ScanPlan indexed = indexed();
    if (indexed == null && !withImplied().equals(query)) {
      // Only second, because an index may cover the query but lack the generated column.
      indexed = new IndexPlanner(table, withImplied(), mayCover, null).indexed();
    }
    return indexed != null ? indexed : scan();
  }

  private Query withImplied() {
    if (withImplied == null) {
      withImplied = GeneratedFilters.addedTo(query, table);
    }
    return withImplied;
  }

  private ScanPlan scan() {
    if (scan == null) {
      ScanPlan implied = ScanPlan.of(table, withImplied());
      boolean hasChoice = query.aggregation() != null && !withImplied().equals(query);
      scan = hasChoice ? ownIfCheaperThan(implied) : implied;
    }
    return scan;
  }

  /** Bitmaps may answer an aggregate for the query's own columns, but not for a generated one. */
  private ScanPlan ownIfCheaperThan(ScanPlan implied) {
    long pages = implied.estimates().pages();
    List<FileEntry> all = LiveFiles.of(table);
    List<FileEntry> left = implied.files();
    boolean isPruned = left.size() < all.size();
    // The files that were ruled out are probed only if a trial on the others shows a clear gain.
    ScanPlan trial = ScanPlan.over(table, query, isPruned ? left : all);
    if (2 * trial.estimates().pages() >= pages) {
      return implied;
    }
    ScanPlan own = isPruned ? ScanPlan.of(table, query) : trial;
    return own.estimates().pages() < pages ? own : implied;
  }

  private @Nullable ScanPlan indexed() {
    List<Option> options = new ArrayList<>();
    for (SortedIndex index : SortedIndex.of(table)) {
      Coverage coverage = Coverage.of(table, index);
      IndexMatch match = new IndexMatch(coverage, query, ordering);
      if (!coverage.runs().isEmpty() && (!keepsOrder || match.givesOrder())) {
        if (mayCover && match.covers()) {
          addOption(options, match, true, match.givesOrder());
        } else {
          addOption(options, match, false, match.givesOrder() && match.decidesLimit());
        }
      }
    }
    options.sort(Comparator.comparingLong(Option::cost));
    for (Option option : options) {
      ScanPlan plan = option.covers() ? covering(option) : fetching(option);
      if (plan != null) {
        return plan;
      }
    }
    return null;
  }

  private static void addOption(
      List<Option> options, IndexMatch match, boolean covers, boolean isOrdered) {
    if (isOrdered || match.seeks()) {
      TableVersion shape = match.coverage().index().shape();
      List<LiveRun> live = match.coverage().runs();
      List<Query> asked =
          live.stream()
              .map(run -> covers ? match.covered(run, Filter.TRUE) : match.lookup(run))
              .toList();
      List<ScanPlan> runs =
          Overlap.map(
              Storage.isRemote(shape.location()),
              IntStream.range(0, live.size()).boxed().toList(),
              i -> ScanPlan.over(shape, asked.get(i), live.get(i).parts()));
      options.add(new Option(match, covers, isOrdered, runs));
    }
  }

  private @Nullable ScanPlan covering(Option option) {
    Coverage coverage = option.match().coverage();
    CoveredReads reads = CoveredReads.of(table, option.match(), option.runs(), keepsOrder);
    if (reads == null) {
      return null;
    }
    Amount covered = coverage.covered();
    long left = Math.min(covered.rows(), Math.min(query.limit(), option.candidates()));
    ScanPlan plan =
        ScanPlan.after(
            table,
            query,
            new IndexScan(
                option.match().explain(true, option.isOrdered()),
                covered.minus(new Amount(0, left, 0)),
                coverage.uncovered(),
                Map.of(),
                Set.of(),
                reads));
    long ownPages = option.runs().stream().mapToLong(run -> run.estimates().pages()).sum();
    long planningPages = Math.min(MAX_PLANNING_PAGES, PAGES_A_PROBE * covered.files());
    if (option.isOrdered() || option.isFew() || ownPages <= planningPages) {
      return plan;
    }
    // The index must save as much again as it costs, since a scan shares its work out better.
    return plan.estimates().pages() + ownPages <= scan().estimates().pages() ? plan : null;
  }

  private @Nullable ScanPlan fetching(Option option) {
    long most = MAX_LOCATED;
    if (!option.isOrdered() && !option.isFew()) {
      long scanned = scan().estimates().candidateRows();
      most = Math.min(most, scanned / ROWS_AN_ENTRY);
      long likely = option.runs().stream().mapToLong(run -> run.estimates().rows()).sum();
      if (option.candidates() > scanned / 2 || likely > 2 * most) {
        return null;
      }
    }
    IndexMatch match = option.match();
    Map<FileEntry, RoaringBitmap> found =
        Lookup.positions(match.coverage().runs(), option.runs(), most);
    if (found == null) {
      return null;
    }
    List<FileEntry> files = new ArrayList<>(found.keySet());
    Amount hit =
        files.stream().map(file -> Amount.of(file.stored())).reduce(Amount.NONE, Amount::plus);
    files.addAll(match.coverage().uncovered());
    Map<String, RoaringBitmap> positions = new HashMap<>();
    found.forEach((file, rows) -> positions.put(file.stored().location(), rows));

    ScanPlan plan =
        ScanPlan.after(
            table,
            query,
            new IndexScan(
                match.explain(false, keepsOrder || option.isOrdered()),
                match.coverage().covered().minus(hit),
                files,
                positions,
                match.settled(),
                keepsOrder ? new OrderedFetch(query.columns(), ordering) : null));
    return !keepsOrder || OrderedFetch.fits(plan) ? plan : null;
  }
}
