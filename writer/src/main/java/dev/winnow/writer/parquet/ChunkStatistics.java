package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** The counts and extremes of one leaf, for each page and in all. Extremes leave NaN out. */
final class ChunkStatistics {
  /** The least and the greatest value. Long values are cut, but past the length of any bound. */
  record Extremes(Value least, Value greatest) {
    Extremes with(Extremes other) {
      return new Extremes(
          least.compareTo(other.least) <= 0 ? least : other.least,
          greatest.compareTo(other.greatest) >= 0 ? greatest : other.greatest);
    }
  }

  private record PageSummary(@Nullable Extremes extremes, long nullCount) {}

  private final Leaf leaf;
  private final Bounds bounds;
  private final List<PageSummary> pages = new ArrayList<>();
  private @Nullable Extremes extremes;
  private long nullCount;
  private long nanCount;

  ChunkStatistics(Leaf leaf) {
    this.leaf = leaf;
    this.bounds = new Bounds(leaf, Bounds.USUAL_BYTES);
  }

  void addPage(Vector values, int[] rows, int count, int pageNulls) {
    Extremes page = null;
    if (count > 0) {
      page =
          values instanceof LongVector longs
              ? extremesOf(longs.values(), rows, count)
              : extremesOf((BytesVector) values, rows, count);
    }
    if (page != null) {
      extremes = extremes == null ? page : extremes.with(page);
    }
    nullCount += pageNulls;
    pages.add(new PageSummary(page, pageNulls));
  }

  boolean isFloating() {
    return SortableDouble.holds(leaf.type());
  }

  boolean isNan(Vector values, int row) {
    return isFloating() && ((LongVector) values).values()[row] == SortableDouble.NAN;
  }

  @Nullable Extremes extremes() {
    return extremes;
  }

  long nullCount() {
    return nullCount;
  }

  long nanCount() {
    return nanCount;
  }

  /** Parquet has no count of NaNs, so a chunk with one gets no bounds, lest readers skip it. */
  Statistics forFooter() {
    Statistics statistics = new Statistics().setNull_count(nullCount);
    if (extremes != null && nanCount == 0) {
      ByteBuffer upper = bounds.parquetUpper(extremes.greatest());
      if (upper != null) {
        statistics.setMin_value(bounds.parquetLower(extremes.least())).setMax_value(upper);
      }
    }
    return statistics;
  }

  /** Null if some page has no true bounds. */
  @Nullable ColumnIndex columnIndex() {
    if (nanCount > 0) {
      return null;
    }
    ColumnIndex index = new ColumnIndex().setBoundary_order(BoundaryOrder.UNORDERED);
    ByteBuffer none = ByteBuffer.allocate(0);
    for (PageSummary page : pages) {
      Extremes ends = page.extremes();
      ByteBuffer upper = ends == null ? none : bounds.parquetUpper(ends.greatest());
      if (upper == null) {
        return null;
      }
      index.addToNull_pages(ends == null);
      index.addToMin_values(ends == null ? none : bounds.parquetLower(ends.least()));
      index.addToMax_values(upper);
      index.addToNull_counts(page.nullCount());
    }
    return index;
  }

  private @Nullable Extremes extremesOf(long[] values, int[] rows, int count) {
    boolean isFloating = isFloating();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      long value = values[rows[i]];
      if (isFloating && value == SortableDouble.NAN) {
        nanCount++;
      } else {
        least = Math.min(least, value);
        greatest = Math.max(greatest, value);
      }
    }
    return least > greatest ? null : new Extremes(Value.of(least), Value.of(greatest));
  }

  /** The first eight bytes, compared as a number, rule out most values. */
  private Extremes extremesOf(BytesVector values, int[] rows, int count) {
    int least = rows[0];
    int greatest = least;
    long leastPrefix = prefix(values, least);
    long greatestPrefix = leastPrefix;
    for (int i = 1; i < count; i++) {
      int row = rows[i];
      long prefix = prefix(values, row);
      if (prefix >= greatestPrefix && values.compare(row, values, greatest) > 0) {
        greatest = row;
        greatestPrefix = prefix;
      } else if (prefix <= leastPrefix && values.compare(row, values, least) < 0) {
        least = row;
        leastPrefix = prefix;
      }
    }
    return new Extremes(cut(values, least), cut(values, greatest));
  }

  private static long prefix(BytesVector values, int row) {
    byte[] data = values.data();
    int start = values.starts()[row];
    int length = values.lengths()[row];
    long word =
        start + Long.BYTES <= data.length
            ? LittleEndian.getLong(data, start)
            : LittleEndian.getLong(Arrays.copyOfRange(data, start, start + Long.BYTES), 0);
    long kept = length >= Long.BYTES ? word : word & ~(-1L << length * Byte.SIZE);
    return Long.reverseBytes(kept) ^ Long.MIN_VALUE;
  }

  private Value cut(BytesVector values, int row) {
    int start = values.starts()[row];
    int length = Math.min(values.lengths()[row], Math.max(leaf.width(), Bounds.KEY_BYTES + 1));
    return Value.of(Arrays.copyOfRange(values.data(), start, start + length));
  }
}
