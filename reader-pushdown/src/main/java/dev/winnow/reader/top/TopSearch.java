package dev.winnow.reader.top;

import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.RowBatch;
import dev.winnow.reader.rows.ScanSpec;
import dev.winnow.reader.rows.Wave;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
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

  /** From a remote store each round is a round trip, so rounds are few and large. */
  private static final int FIRST_REMOTE_ROUND = 256;

  private static final int MAX_REMOTE_ROUND = 4096;
  private static final int REMOTE_FILES_AT_ONCE = 16;

  private record Granule(FileScan file, long start, long end, Bounds bounds) {}

  private final ScanSpec spec;
  private final ScanCounters counters;
  private final boolean isRemote;
  private final SortKey firstKey;
  private final Comparator<Bounds> mostPromising;
  private final Leaders leaders;
  private final Deque<FileSlice> unopened;
  private final List<FileScan> open = new ArrayList<>();
  private final PriorityQueue<Granule> granules;

  private TopSearch(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this.spec = spec;
    this.counters = counters;
    isRemote = !slices.isEmpty() && Storage.isRemote(slices.get(0).file().stored().location());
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
    int roundSize = isRemote ? FIRST_REMOTE_ROUND : 1;
    while (!granules.isEmpty() || !unopened.isEmpty()) {
      if (granules.isEmpty()) {
        close();
        openNext();
      } else if (isFileNext()) {
        openNext();
      } else {
        readRound(roundSize);
        roundSize =
            isRemote
                ? Math.min(4 * roundSize, MAX_REMOTE_ROUND)
                : Math.min(roundSize + 1 + roundSize / 2, MAX_GRANULES_A_ROUND);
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

  private void openNext() {
    int most = isRemote ? Math.min(REMOTE_FILES_AT_ONCE, MAX_OPEN_FILES - open.size()) : 1;
    List<FileSlice> next = new ArrayList<>();
    while (next.size() < most && !unopened.isEmpty()) {
      FileSlice slice = unopened.remove();
      Bounds ofFile = slice.file().orderBounds();
      if (ofFile == null || contends(ofFile)) {
        next.add(slice);
      }
    }
    List<FileScan> scans = new Wave(spec, next, counters).scans();
    open.addAll(scans);
    List<@Nullable GranuleBounds> bounds = Overlap.map(isRemote, scans, this::granuleBounds);
    for (int i = 0; i < scans.size(); i++) {
      enqueue(scans.get(i), bounds.get(i));
    }
  }

  private @Nullable GranuleBounds granuleBounds(FileScan scan) {
    return scan.candidates().rows().isEmpty() ? null : scan.indexes().bounds(firstKey.column());
  }

  private void enqueue(FileScan scan, @Nullable GranuleBounds bounds) {
    RoaringBitmap candidates = scan.candidates().rows();
    if (bounds == null) {
      offer(scan, scan.passing(candidates));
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
    List<FileScan> files = List.copyOf(round.keySet());
    List<FileScan.Cursor> cursors = new ArrayList<>();
    round.forEach(
        (file, rows) ->
            cursors.add(file.passing(RoaringBitmap.and(file.candidates().rows(), rows))));
    for (int i = 0; i < files.size(); i++) {
      Wave.start(cursors.subList(i, files.size()));
      offer(files.get(i), cursors.get(i));
    }
  }

  private boolean contends(Bounds bounds) {
    return bounds.overlap(leaders.contenders());
  }

  private void offer(FileScan scan, FileScan.Cursor cursor) {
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
