package dev.winnow.reader;

import dev.winnow.reader.aggregate.AggregateReader;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.rows.FileCursor;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.MergeReader;
import dev.winnow.reader.rows.RowBatch;
import dev.winnow.reader.rows.RowReader;
import dev.winnow.reader.rows.ScanSpec;
import dev.winnow.reader.top.TopReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The part of a scan that one task runs.
 *
 * @param mergeOrder if not empty, every file has this order and the rows are returned in it
 * @param source if present, it gives the rows, and there are no slices
 */
public record Split(
    ScanSpec spec, List<FileSlice> slices, List<SortKey> mergeOrder, @Nullable RowSource source)
    implements RowSource {
  public Split(ScanSpec spec, List<FileSlice> slices) {
    this(spec, slices, List.of(), null);
  }

  public Split merged(List<SortKey> order) {
    return new Split(spec, slices, order, source);
  }

  @Override
  public BatchReader open(ScanCounters counters) {
    Aggregation aggregation = spec.query().aggregation();
    if (source != null) {
      return source.open(counters);
    } else if (aggregation != null) {
      return new AggregateReader(spec, aggregation, slices, counters);
    } else if (!mergeOrder.isEmpty()) {
      return new MergeReader(spec, slices, mergeOrder, counters);
    }
    return spec.query().order().isEmpty()
        ? new RowReader(spec, slices, counters)
        : new TopReader(spec, slices, counters);
  }

  /**
   * The positions of the live rows that pass, by data file. Another split may hold more of a file.
   */
  public Map<String, RoaringBitmap> matchingRows() {
    return matchingRows(new ScanCounters());
  }

  /** Likewise, and counts what that reads. */
  public Map<String, RoaringBitmap> matchingRows(ScanCounters counters) {
    Map<String, RoaringBitmap> matches = new LinkedHashMap<>();
    for (FileSlice slice : slices) {
      try (FileScan scan = new FileScan(spec, slice, counters)) {
        RoaringBitmap passing = scan.candidates().certain().clone();
        FileCursor cursor = scan.passing(RoaringBitmap.andNot(scan.candidates().rows(), passing));
        for (RowBatch rows = cursor.next(); rows != null; rows = cursor.next()) {
          passing.addN(rows.positions(), 0, rows.size());
        }
        if (!passing.isEmpty()) {
          matches.merge(
              slice.file().stored().location(), passing, (a, b) -> RoaringBitmap.or(a, b));
        }
      }
    }
    return matches;
  }
}
