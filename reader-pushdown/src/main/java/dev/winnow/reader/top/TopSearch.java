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
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the first rows of an order. It takes the most promising granules of all files first, so
 * that it reads little besides those that could hold a winner.
 */
final class TopSearch implements AutoCloseable {
  /** Small rounds tighten the threshold soon; large ones read neighbouring granules together. */
  private static final int MAX_GRANULES_A_ROUND = 256;

  /** Each holds file handles and buffers. Further files wait until these are done. */
  private static final int MAX_OPEN_FILES = 64;

  private record Granule(FileScan file, long start, long end, Bounds bounds) {}

  private final ScanSpec spec;
  private final ScanCounters counters;
  private final SortKey firstKey;
  private final Comparator<Bounds> mostPromising;
  private final Leaders leaders;
  private final Deque<FileSlice> unopened;
  private final List<FileScan> open = new ArrayList<>();
  private final PriorityQueue<Granule> granules;

  private TopSearch(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this.spec = spec;
    this.counters = counters;
    firstKey = spec.query().order().get(0);
    mostPromising = new KeyOrder(firstKey).mostPromising();
    leaders = new Leaders(spec.query().order(), (int) spec.query().limit());
    unopened = new ArrayDeque<>(slices);
    granules = new PriorityQueue<>(Comparator.comparing(Granule::bounds, mostPromising));
  }

  /** The winners in order. The slices should come best first. */
  static List<Leaders.Leader> run(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    try (TopSearch search = new TopSearch(spec, slices, counters)) {
      return search.winners();
    }
  }

  private List<Leaders.Leader> winners() {
    int roundSize = 1;
    while (!granules.isEmpty() || !unopened.isEmpty()) {
      if (granules.isEmpty()) {
        close();
        open(unopened.remove());
      } else if (isFileNext()) {
        open(unopened.remove());
      } else {
        readRound(roundSize);
        roundSize = Math.min(roundSize + 1 + roundSize / 2, MAX_GRANULES_A_ROUND);
      }
    }
    return leaders.inOrder();
  }

  private boolean isFileNext() {
    if (unopened.isEmpty() || open.size() == MAX_OPEN_FILES) {
      return false;
    }
    Bounds file = unopened.element().file().orderBounds();
    return file == null || mostPromising.compare(file, granules.element().bounds()) < 0;
  }

  private void open(FileSlice slice) {
    Bounds ofFile = slice.file().orderBounds();
    if (ofFile != null && !contends(ofFile)) {
      return;
    }
    FileScan scan = new FileScan(spec, slice, counters);
    open.add(scan);
    RoaringBitmap candidates = scan.candidates().rows();
    GranuleBounds bounds = candidates.isEmpty() ? null : scan.indexes().bounds(firstKey.column());
    if (bounds == null) {
      offer(scan, candidates);
      return;
    }
    for (int granule : Granules.touchedBy(candidates, bounds.granuleRows())) {
      long start = (long) granule * bounds.granuleRows();
      long end = Math.min(scan.file().stored().rowCount(), start + bounds.granuleRows());
      int nulls = bounds.nullCount(granule);
      Bounds known =
          new Bounds(
              bounds.min().value(granule),
              bounds.max().value(granule),
              nulls > 0,
              nulls < end - start);
      if (contends(known)) {
        granules.add(new Granule(scan, start, end, known));
      }
    }
  }

  private void readRound(int size) {
    Map<FileScan, RoaringBitmap> round = new LinkedHashMap<>();
    for (int taken = 0; taken < size && !granules.isEmpty() && !isFileNext(); taken++) {
      Granule best = granules.remove();
      if (contends(best.bounds())) {
        round
            .computeIfAbsent(best.file(), file -> new RoaringBitmap())
            .add(best.start(), best.end());
      } else {
        granules.removeIf(other -> !contends(other.bounds()));
      }
    }
    round.forEach((file, rows) -> offer(file, RoaringBitmap.and(file.candidates().rows(), rows)));
  }

  private boolean contends(Bounds bounds) {
    return bounds.overlap(leaders.contenders());
  }

  private void offer(FileScan scan, RoaringBitmap candidates) {
    FileScan.Cursor cursor = scan.passing(candidates);
    for (RowBatch rows = cursor.next(); rows != null; rows = cursor.next()) {
      leaders.offer(rows, scan);
    }
  }

  /** Closes the files that are open. The search may go on to others. */
  @Override
  public void close() {
    open.forEach(FileScan::close);
    open.clear();
  }
}
