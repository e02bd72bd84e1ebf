package dev.winnow.reader.top;

import dev.winnow.format.index.GranuleBounds;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.prune.Granules;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.RowBatch;
import dev.winnow.reader.rows.ScanSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.roaringbitmap.RoaringBitmap;

/** Finds the first rows of an order, passing over the files and granules that cannot hold one. */
final class TopSearch {
  /** Small rounds tighten the threshold soon; large ones read neighbouring granules together. */
  private static final int MAX_GRANULES_A_ROUND = 64;

  private record Granule(long start, long end, Bounds bounds) {}

  private final SortKey firstKey;
  private final Leaders leaders;

  private TopSearch(List<SortKey> keys, int wanted) {
    firstKey = keys.get(0);
    leaders = new Leaders(keys, wanted);
  }

  /** The winners in order. The slices should come best first. */
  static List<Leaders.Leader> run(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    TopSearch search = new TopSearch(spec.query().order(), (int) spec.query().limit());
    for (FileSlice slice : slices) {
      Bounds bounds = slice.file().orderBounds();
      if (bounds == null || bounds.overlap(search.leaders.contenders())) {
        try (FileScan scan = new FileScan(spec, slice, counters)) {
          search.visit(scan);
        }
      }
    }
    return search.leaders.inOrder();
  }

  private void visit(FileScan scan) {
    RoaringBitmap candidates = scan.candidates().rows();
    GranuleBounds bounds = candidates.isEmpty() ? null : scan.indexes().bounds(firstKey.column());
    if (bounds == null) {
      offer(scan, candidates);
      return;
    }
    PriorityQueue<Granule> queue =
        new PriorityQueue<>(
            Comparator.comparing(Granule::bounds, new KeyOrder(firstKey).mostPromising()));
    queue.addAll(contending(candidates, bounds, scan.file().stored().rowCount()));
    for (int size = 1; !queue.isEmpty(); size = Math.min(2 * size, MAX_GRANULES_A_ROUND)) {
      RoaringBitmap round = new RoaringBitmap();
      for (int taken = 0; taken < size && !queue.isEmpty(); taken++) {
        Granule granule = queue.remove();
        if (granule.bounds().overlap(leaders.contenders())) {
          round.add(granule.start(), granule.end());
        }
      }
      offer(scan, RoaringBitmap.and(candidates, round));
    }
  }

  private List<Granule> contending(RoaringBitmap candidates, GranuleBounds bounds, int rowCount) {
    List<Granule> granules = new ArrayList<>();
    for (int granule : Granules.touchedBy(candidates, bounds.granuleRows())) {
      long start = (long) granule * bounds.granuleRows();
      long end = Math.min(rowCount, start + bounds.granuleRows());
      int nulls = bounds.nullCount(granule);
      Bounds known =
          new Bounds(
              bounds.min().value(granule),
              bounds.max().value(granule),
              nulls > 0,
              nulls < end - start);
      if (known.overlap(leaders.contenders())) {
        granules.add(new Granule(start, end, known));
      }
    }
    return granules;
  }

  private void offer(FileScan scan, RoaringBitmap candidates) {
    FileScan.Cursor cursor = scan.passing(candidates);
    for (RowBatch rows = cursor.next(); rows != null; rows = cursor.next()) {
      leaders.offer(rows, scan);
    }
  }
}
