package dev.winnow.reader.manifest;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest says of the columns of one file, in one array: a tenth of the memory that
 * Iceberg's maps take. For each column: its id, the length of the rest, its size, nulls and NaNs,
 * and the length and bytes of each bound. Numbers are varints, one above their value so that 0
 * means unknown.
 */
public final class ColumnMetrics {
  /** Each is absent where the manifest does not say. */
  public record Column(
      @Nullable Long size,
      @Nullable Long nulls,
      @Nullable Long nans,
      @Nullable ByteBuffer lower,
      @Nullable ByteBuffer upper) {}

  private static final Column UNKNOWN = new Column(null, null, null, null, null);

  private final byte[] packed;
  private final int count;

  ColumnMetrics(DataFile file) {
    Map<Integer, Long> sizes = orEmpty(file.columnSizes());
    Map<Integer, Long> nulls = orEmpty(file.nullValueCounts());
    Map<Integer, Long> nans = orEmpty(file.nanValueCounts());
    Map<Integer, ByteBuffer> lower = orEmpty(file.lowerBounds());
    Map<Integer, ByteBuffer> upper = orEmpty(file.upperBounds());
    Set<Integer> ids = sizes.keySet();
    for (Map<Integer, ?> metric : List.of(nulls, nans, lower, upper)) {
      if (!ids.containsAll(metric.keySet())) {
        ids = new HashSet<>(ids);
        ids.addAll(metric.keySet());
      }
    }
    ByteSink all = new ByteSink();
    ByteSink one = new ByteSink();
    for (Integer id : ids) {
      one.truncate(0);
      writeCount(one, sizes.get(id));
      writeCount(one, nulls.get(id));
      writeCount(one, nans.get(id));
      writeBound(one, lower.get(id));
      writeBound(one, upper.get(id));
      all.writeVarint(id);
      all.writeVarint(one.size());
      all.write(one);
    }
    this.packed = all.toByteArray();
    this.count = ids.size();
  }

  /** How many columns the manifest describes. */
  public int count() {
    return count;
  }

  public Column of(int fieldId) {
    for (int position = 0; position < packed.length; ) {
      ByteSource source = new ByteSource(packed, position);
      long id = source.readVarint();
      int length = (int) source.readVarint();
      position = source.position() + length;
      if (id == fieldId) {
        return new Column(
            readCount(source),
            readCount(source),
            readCount(source),
            readBound(source),
            readBound(source));
      }
    }
    return UNKNOWN;
  }

  int heapBytes() {
    return packed.length;
  }

  private static <V> Map<Integer, V> orEmpty(@Nullable Map<Integer, V> metric) {
    return Objects.requireNonNullElse(metric, Map.of());
  }

  private static void writeCount(ByteSink sink, @Nullable Long count) {
    sink.writeVarint(count == null || count < 0 ? 0 : count + 1);
  }

  private static void writeBound(ByteSink sink, @Nullable ByteBuffer bound) {
    sink.writeVarint(bound == null ? 0 : bound.remaining() + 1);
    if (bound != null) {
      sink.write(ByteBuffers.toByteArray(bound), 0, bound.remaining());
    }
  }

  private static @Nullable Long readCount(ByteSource source) {
    long stored = source.readVarint();
    return stored == 0 ? null : stored - 1;
  }

  private static @Nullable ByteBuffer readBound(ByteSource source) {
    int length = (int) source.readVarint() - 1;
    if (length < 0) {
      return null;
    }
    byte[] bound = new byte[length];
    source.read(bound, 0, length);
    return ByteBuffer.wrap(bound);
  }
}
