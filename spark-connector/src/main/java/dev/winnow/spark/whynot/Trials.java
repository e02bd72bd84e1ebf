package dev.winnow.spark.whynot;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.sorted.IndexPlanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Measures what other filters than a scan's own would leave of its table. */
final class Trials {
  /** A filter that leaves more than this has in effect pruned nothing. */
  static final double NEARLY_ALL = 0.9;

  /** Few enough for the planner to probe their indexes on any storage. */
  private static final int PROBED_FILES = 32;

  private static final int READ_FILES = 4;

  private final TableVersion table;
  private final List<Term.Column> columns;
  private final List<FileEntry> files;
  private final Map<Filter, Double> leftBy = new HashMap<>();

  /** The shares of the rows that pass a filter, and of the granules that hold one of them. */
  record Matches(double rows, double granules) {}

  Trials(TableVersion table, List<Term.Column> columns) {
    this.table = table;
    this.columns = columns;
    this.files = LiveFiles.of(table).stream().filter(file -> liveRows(List.of(file)) > 0).toList();
  }

  List<FileEntry> files() {
    return files;
  }

  /** The files whose indexes are looked at. */
  List<FileEntry> probed() {
    return sample(files, PROBED_FILES);
  }

  /** The share of the table's rows that the layout and the indexes cannot rule out. */
  double left(Filter filter) {
    return leftBy.computeIfAbsent(filter, this::plan);
  }

  private double plan(Filter filter) {
    Query query = new Query(columns, filter);
    ScanPlan plan = IndexPlanner.cheapest(table, query);
    double share = (double) plan.estimates().candidateRows() / liveRows(files);
    if (plan.files().size() <= PROBED_FILES) {
      return share;
    }
    // With many files, planning may have left the indexes to the tasks.
    List<FileEntry> some = sample(plan.files(), PROBED_FILES);
    long inSome =
        ScanPlan.over(table, GeneratedFilters.addedTo(query, table), some)
            .estimates()
            .candidateRows();
    return Math.min(
        share, (double) inSome / liveRows(some) * liveRows(plan.files()) / liveRows(files));
  }

  /** Reads a few of the files, the large ones most likely. */
  Matches matches(Filter filter, List<FileEntry> among) {
    List<FileEntry> some = sample(among, READ_FILES);
    int granuleRows = table.layout().granularity();
    Collection<RoaringBitmap> found;
    try {
      found =
          ScanPlan.over(table, new Query(List.of(), filter), some)
              .wholeSplit()
              .matchingRows()
              .values();
    } catch (Exception e) {
      // In the query, another filter kept this one from the rows on which it fails.
      return new Matches(0, 0);
    }
    return new Matches(
        (double) found.stream().mapToLong(RoaringBitmap::getLongCardinality).sum() / liveRows(some),
        (double)
                found.stream().mapToLong(rows -> Granules.touchedBy(rows, granuleRows).length).sum()
            / some.stream()
                .mapToLong(file -> (file.stored().rowCount() - 1) / granuleRows + 1)
                .sum());
  }

  static long liveRows(List<FileEntry> files) {
    return files.stream().mapToLong(file -> file.stored().rowCount() - file.deletedRows()).sum();
  }

  /** The files that hold evenly spaced rows. */
  private static List<FileEntry> sample(List<FileEntry> files, int most) {
    if (files.size() <= most) {
      return files;
    }
    List<FileEntry> chosen = new ArrayList<>();
    double step = (double) liveRows(files) / most;
    double next = step / 2;
    long passed = 0;
    for (FileEntry file : files) {
      passed += liveRows(List.of(file));
      if (passed > next) {
        chosen.add(file);
        next += step * Math.ceil((passed - next) / step);
      }
    }
    return chosen;
  }
}
