package dev.winnow.reader.manifest;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest says of the columns of one file, in one array: a tenth of the memory that
 * Iceberg's maps take. For each column in the order of the ids: its id, the length of the rest, its
 * size, nulls and NaNs, and the length and bytes of each bound. Numbers are varints, one above
 * their value so that 0 means unknown.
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
    Set<Integer> ids = new TreeSet<>();
    Stream.of(
            file.columnSizes(),
            file.nullValueCounts(),
            file.nanValueCounts(),
            file.lowerBounds(),
            file.upperBounds())
        .filter(Objects::nonNull)
        .forEach(metric -> ids.addAll(metric.keySet()));
    ByteSink all = new ByteSink();
    ByteSink one = new ByteSink();
    for (Integer id : ids) {
      one.truncate(0);
      writeCount(one, lookUp(file.columnSizes(), id));
      writeCount(one, lookUp(file.nullValueCounts(), id));
      writeCount(one, lookUp(file.nanValueCounts(), id));
      writeBound(one, lookUp(file.lowerBounds(), id));
      writeBound(one, lookUp(file.upperBounds(), id));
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

  private static <V> @Nullable V lookUp(@Nullable Map<Integer, V> metric, Integer id) {
    return metric == null ? null : metric.get(id);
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
