package dev.winnow.reader;

import dev.winnow.format.filter.Filter;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.prune.Conjunct;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.prune.Verdict;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a sorted index contributes to a plan.
 *
 * @param skipped the part of the table that it spares, not counting the files that are left
 * @param files the data files that are left to plan
 * @param positions the only rows that can matter in some of those files, by their location
 * @param settled the conjuncts that all those rows pass
 * @param reads absent if the plan's splits are those of its data files, as they are
 */
public record IndexScan(
    Explained step,
    Amount skipped,
    List<FileEntry> files,
    Map<String, RoaringBitmap> positions,
    Set<Filter> settled,
    @Nullable Reads reads) {

  /** Reads rows from the index itself, or puts rows in its order. */
  public interface Reads {
    /** The plans of the runs that are read. */
    List<ScanPlan> plans();

    /** The work of each task, given the splits of the data files that are left. */
    List<RowSource> tasks(List<Split> ofFiles);

    /** The same work for one reader. */
    RowSource whole(Split ofFiles);
  }

  /** The file, narrowed to the rows that the index found in it. */
  ScanFile narrow(ScanFile file, List<Conjunct> conjuncts, ScanCounters counters) {
    RoaringBitmap rows = positions.get(file.stored().location());
    if (rows == null) {
      return file;
    }
    counters.narrowed(step.step(), file.stored(), file.stored().rowCount(), rows.getCardinality());
    List<Verdict> verdicts = new ArrayList<>(file.verdicts());
    for (Conjunct conjunct : conjuncts) {
      if (settled.contains(conjunct.filter())) {
        int first = conjunct.firstLeaf();
        Collections.fill(verdicts.subList(first, first + conjunct.leaves().size()), Verdict.ALL);
      }
    }
    return file.narrowedTo(rows, verdicts);
  }
}
