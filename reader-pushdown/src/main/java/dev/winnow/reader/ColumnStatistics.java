package dev.winnow.reader;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Overlap;
import dev.winnow.format.io.Storage;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.reader.manifest.Bounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Estimates for an optimiser, over the files that a scan reads; each is absent where unknown. No
 * value lies outside the limits.
 */
public record ColumnStatistics(
    @Nullable Value low,
    @Nullable Value high,
    @Nullable Long nullCount,
    @Nullable Long distinctCount) {
  /** A file in which each value repeats this often probably holds all the values that there are. */
  private static final int SATURATED_REPEATS = 8;

  static ColumnStatistics of(
      Term.Column column,
      List<PlannedFile> files,
      List<PlannedFile> sample,
      Storage storage,
      int disjointParts) {
    if (!column.type().isPrimitiveType()) {
      return new ColumnStatistics(null, null, null, null);
    }
    List<@Nullable Value> lows = new ArrayList<>();
    List<@Nullable Value> highs = new ArrayList<>();
    Long nulls = 0L;
    long rows = 0;
    for (PlannedFile file : files) {
      Bounds bounds = file.entry().bounds(column);
      if (bounds.mayHoldValue()) {
        lows.add(bounds.low());
        highs.add(bounds.high());
      }
      Long inFile = file.entry().nullCount(column);
      nulls = nulls == null || inFile == null ? null : nulls + inFile;
      rows += file.rowCount();
    }
    Value low = extreme(lows, false);
    Value high = extreme(highs, true);
    Long distinct = distinct(column, sample, storage, rows, disjointParts);
    if (low != null
        && high != null
        && low.kind() == ValueKind.LONG
        && !SortableDouble.holds(column.type())) {
      long span = (long) Math.min(rows, (double) high.asLong() - low.asLong() + 1);
      distinct = distinct == null ? span : Math.min(distinct, span);
    }
    return new ColumnStatistics(low, high, nulls, distinct);
  }

  private static @Nullable Value extreme(List<@Nullable Value> limits, boolean isHigh) {
    List<Value> known = limits.stream().filter(Objects::nonNull).toList();
    if (known.isEmpty() || known.size() < limits.size()) {
      return null;
    }
    return isHigh ? Collections.max(known) : Collections.min(known);
  }

  private static @Nullable Long distinct(
      Term.Column column, List<PlannedFile> sample, Storage storage, long rows, int disjointParts) {
    boolean isRemote =
        sample.stream().anyMatch(file -> Storage.isRemote(file.file().stored().location()));
    List<@Nullable Integer> counts =
        Overlap.map(
            isRemote,
            sample,
            file -> {
              try (FileIndexes indexes = file.file().openIndexes(storage)) {
                return indexes.distinctCount(column);
              }
            });
    long most = 0;
    long sum = 0;
    for (Integer count : counts) {
      if (count == null) {
        return null;
      }
      most = Math.max(most, count);
      sum += count;
    }
    long sampledRows = sample.stream().mapToLong(PlannedFile::rowCount).sum();
    boolean isSaturated = sum * SATURATED_REPEATS <= sampledRows;
    return Math.min(
        rows, isSaturated ? most * disjointParts : (long) ((double) sum / sampledRows * rows));
  }
}
