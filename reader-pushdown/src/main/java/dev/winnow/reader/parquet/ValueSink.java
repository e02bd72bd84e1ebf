package dev.winnow.reader.parquet;

import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Collects the values of one vector, page by page, in their physical form. */
abstract sealed class ValueSink permits LongSink, BytesSink, CodeSink {
  private int size;
  private int capacity;
  private boolean @Nullable [] nulls;

  ValueSink(int capacity) {
    this.capacity = capacity;
  }

  static ValueSink plain(FileField leaf, int capacity) {
    return switch (leaf.element().getType()) {
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY, INT96 ->
          new BytesSink(leaf.element().getType(), capacity);
      default -> new LongSink(leaf.element().getType(), capacity);
    };
  }

  final int size() {
    return size;
  }

  final int capacity() {
    return capacity;
  }

  final void append(PageValues page, Picks values) {
    reserve(values.count());
    decode(page, values, size);
    size += values.count();
  }

  /** Appends {@code count} rows: the values in order, with nulls between them where marked. */
  final void append(PageValues page, Picks values, boolean[] isNull, int count) {
    reserve(count);
    if (values.count() > 0) {
      decode(page, values, size);
    }
    if (values.count() < count) {
      if (nulls == null) {
        nulls = new boolean[capacity];
      }
      System.arraycopy(isNull, 0, nulls, size, count);
      spread(isNull, size, values.count(), count);
    }
    size += count;
  }

  final Vector build() {
    return build(nulls);
  }

  abstract Vector build(boolean @Nullable [] nulls);

  abstract void decode(PageValues page, Picks values, int at);

  /** Moves values up to the rows that are not null, last first. Null rows become zero. */
  abstract void spread(boolean[] isNull, int at, int valueCount, int count);

  abstract void resize(int capacity);

  /** Has no branch on the nulls, which would be mispredicted. */
  static void spread(int[] values, boolean[] isNull, int at, int valueCount, int count) {
    int source = at + valueCount;
    for (int i = count - 1; i >= 0; i--) {
      int keep = isNull[i] ? 0 : 1;
      source -= keep;
      values[at + i] = values[source] & -keep;
    }
  }

  private void reserve(int more) {
    if (size + more > capacity) {
      capacity = Math.max(Math.addExact(size, more), 2 * size);
      nulls = nulls == null ? null : Arrays.copyOf(nulls, capacity);
      resize(capacity);
    }
  }
}
