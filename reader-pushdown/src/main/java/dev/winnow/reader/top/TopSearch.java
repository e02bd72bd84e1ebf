package dev.winnow.reader.top;

import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.data.Granules;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileCursor;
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
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the first rows of an order. It takes the most promising granules of all files first, so
 * that it reads little besides those that could hold a winner.
 */
final class TopSearch implements AutoCloseable {
  /** Each holds file handles and buffers. Further files wait until these are done. */
  private static final int MAX_OPEN_FILES = 64;

  /**
   * How much the search takes on at a time.
   *
   * @param files how many are opened together
   * @param firstRound the granules of the first round
   * @param growth gives those of a round from those of the one before, up to {@code maxRound}
   */
  private record Pace(int files, int firstRound, IntUnaryOperator growth, int maxRound) {
    /** Small rounds tighten the threshold soon; large ones read neighbouring granules together. */
    static final Pace LOCAL = new Pace(1, 1, round -> round + 1 + round / 2, 256);

    /** Each round is a round trip, so rounds are few and large. */
    static final Pace REMOTE = new Pace(16, 256, round -> 4 * round, 4096);

    int roundAfter(int round) {
      return Math.min(growth.applyAsInt(round), maxRound);
    }
  }

  private record Granule(FileScan file, long start, long end, Bounds bounds) {}

  private final ScanSpec spec;
  private final ScanCounters counters;
  private final Pace pace;
  private final SortKey firstKey;
  private final Comparator<Bounds> mostPromising;
  private final Leaders leaders;
  private final Deque<FileSlice> unopened;
  private final List<FileScan> open = new ArrayList<>();
  private final PriorityQueue<Granule> granules;

  private TopSearch(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this.spec = spec;
    this.counters = counters;
    boolean isRemote =
        !slices.isEmpty() && Storage.isRemote(slices.get(0).file().stored().location());
    pace = isRemote ? Pace.REMOTE : Pace.LOCAL;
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
    int roundSize = pace.firstRound();
    while (!granules.isEmpty() || !unopened.isEmpty()) {
      if (granules.isEmpty()) {
        close();
        openNext();
      } else if (isFileNext()) {
        openNext();
      } else {
        readRound(roundSize);
        roundSize = pace.roundAfter(roundSize);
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
    int most = Math.min(pace.files(), MAX_OPEN_FILES - open.size());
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
    List<@Nullable GranuleBounds> bounds =
        Overlap.map(pace.files() > 1, scans, this::granuleBounds);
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
    List<FileCursor> cursors = new ArrayList<>();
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

  private void offer(FileScan scan, FileCursor cursor) {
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
