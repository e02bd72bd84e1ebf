package dev.winnow.reader.top;

import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.rows.FileCursor;
import dev.winnow.reader.rows.FileScan;
import dev.winnow.reader.rows.FileSlice;
import dev.winnow.reader.rows.RowBatch;
import dev.winnow.reader.rows.ScanSpec;
import dev.winnow.reader.rows.Wave;
import dev.winnow.reader.top.Leaders.Leader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Returns a split's first rows in order. The other columns are read for those rows alone. */
public final class TopReader implements BatchReader {
  private static final long MAX_BATCH_BYTES = 64 << 20;

  private record Place(FileScan file, int position) {}

  private record Fetched(List<Vector> vectors, int row) {}

  private final ScanSpec spec;
  private final List<FileSlice> slices;
  private final ScanCounters counters;
  private @Nullable Iterator<Fetched> winners;

  public TopReader(ScanSpec spec, List<FileSlice> slices, ScanCounters counters) {
    this.spec = spec;
    this.slices = slices;
    this.counters = counters;
  }

  @Override
  public @Nullable Batch next() {
    if (winners == null) {
      winners = fetch(TopSearch.run(spec, slices, counters)).iterator();
    }
    List<VectorBuilder> columns =
        spec.query().columns().stream().map(column -> VectorBuilder.of(column.type())).toList();
    int size = 0;
    for (long bytes = 0; winners.hasNext() && bytes < MAX_BATCH_BYTES; size++) {
      Fetched winner = winners.next();
      bytes = 0;
      for (int column = 0; column < columns.size(); column++) {
        columns.get(column).appendRow(winner.vectors().get(column), winner.row());
        bytes += columns.get(column).usedBytes();
      }
    }
    return size == 0 ? null : new Batch(size, columns.stream().map(VectorBuilder::build).toList());
  }

  private List<Fetched> fetch(List<Leader> leaders) {
    Map<FileScan, RoaringBitmap> byFile = new LinkedHashMap<>();
    for (Leader leader : leaders) {
      byFile.computeIfAbsent(leader.file(), file -> new RoaringBitmap()).add(leader.position());
    }
    Map<Place, Fetched> fetched = new HashMap<>();
    List<FileScan> files = List.copyOf(byFile.keySet());
    List<FileCursor> cursors =
        files.stream().map(file -> file.fetch(Objects.requireNonNull(byFile.get(file)))).toList();
    try {
      for (int i = 0; i < files.size(); i++) {
        Wave.start(cursors.subList(i, Math.min(files.size(), i + Wave.MAX_FILES)));
        try (FileScan file = files.get(i)) {
          for (RowBatch rows = cursors.get(i).next(); rows != null; rows = cursors.get(i).next()) {
            List<Vector> vectors = rows.values(spec.query().columns());
            for (int row = 0; row < rows.size(); row++) {
              fetched.put(new Place(file, rows.positions()[row]), new Fetched(vectors, row));
            }
          }
        }
      }
    } finally {
      files.forEach(FileScan::close);
    }
    List<Fetched> inOrder = new ArrayList<>();
    for (Leader leader : leaders) {
      inOrder.add(Objects.requireNonNull(fetched.get(new Place(leader.file(), leader.position()))));
    }
    return inOrder;
  }

  @Override
  public void close() {
    // Each file was closed as soon as it had been read.
  }
}
