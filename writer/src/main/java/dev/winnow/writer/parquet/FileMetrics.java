package dev.winnow.writer.parquet;

import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.RowSizes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;

/** What a manifest records about the columns of a data file. */
public final class FileMetrics {
  private final long rowCount;
  private final DataFileOptions options;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> values = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
  private final Map<Integer, ByteBuffer> upperBounds = new HashMap<>();

  FileMetrics(long rowCount, DataFileOptions options) {
    this.rowCount = rowCount;
    this.options = options;
  }

  /** For a file that has no column chunks. Its columns share its size as they share memory. */
  public static Metrics measure(
      Schema schema, List<Vector> columns, long fileSize, DataFileOptions options) {
    FileMetrics metrics = new FileMetrics(columns.get(0).size(), options);
    List<Leaf> leaves = new ParquetSchema(schema, columns).leaves();
    long[] bytes = leaves.stream().mapToLong(leaf -> RowSizes.total(leaf.values())).toArray();
    double scale = (double) fileSize / Math.max(1, Arrays.stream(bytes).sum());
    for (int i = 0; i < bytes.length; i++) {
      metrics.add(leaves.get(i), Math.round(bytes[i] * scale), statisticsOf(leaves.get(i)));
    }
    return metrics.build();
  }

  private static ChunkStatistics statisticsOf(Leaf leaf) {
    ChunkStatistics statistics = new ChunkStatistics(leaf);
    if (leaf.maxRepetition() == 0) {
      Vector flat = leaf.values().flatten();
      int[] present = new int[flat.size()];
      int count = 0;
      for (int row = 0; row < present.length; row++) {
        present[count] = row;
        count += flat.isNull(row) ? 0 : 1;
      }
      statistics.addPage(flat, present, count, present.length - count);
    }
    return statistics;
  }

  /** As in Iceberg, what lies in a list, a map or a variant has no counts and no bounds. */
  void add(Leaf leaf, long storedSize, ChunkStatistics statistics) {
    if (!leaf.element().isSetField_id()) {
      return;
    }
    int id = leaf.element().getField_id();
    sizes.put(id, storedSize);
    if (leaf.maxRepetition() > 0) {
      return;
    }
    values.put(id, rowCount);
    nulls.put(id, statistics.nullCount());
    if (statistics.isFloating()) {
      nans.put(id, statistics.nanCount());
    }
    ChunkStatistics.Extremes extremes = statistics.extremes();
    if (extremes != null) {
      boolean isKey = options.keyFieldIds().contains(id);
      Bounds bounds = new Bounds(leaf, isKey ? Bounds.KEY_BYTES : Bounds.USUAL_BYTES);
      lowerBounds.put(id, bounds.icebergLower(extremes.least()));
      ByteBuffer upper = bounds.icebergUpper(extremes.greatest());
      if (upper != null) {
        upperBounds.put(id, upper);
      }
    }
  }

  Metrics build() {
    return new Metrics(rowCount, sizes, values, nulls, nans, lowerBounds, upperBounds);
  }
}
