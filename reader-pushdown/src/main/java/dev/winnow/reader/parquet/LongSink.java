package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Collects PLAIN booleans and numbers. Floating-point numbers stay raw bits. */
final class LongSink extends ValueSink {
  private final Type type;
  private long[] values;

  LongSink(Type type, int capacity) {
    super(capacity);
    this.type = type;
    this.values = new long[capacity];
  }

  @Override
  void decode(PageValues page, Picks picks, int at) {
    switch (type) {
      case BOOLEAN -> bits(page.plain(), picks, values, at - picks.from());
      case INT32, FLOAT -> ints(page.plain(), picks, values, at - picks.from());
      default -> longs(page.plain(), picks, values, at - picks.from());
    }
  }

  private static void bits(PageBody page, Picks picks, long[] out, int shift) {
    for (int i = picks.from(); i < picks.to(); i++) {
      int index = picks.positions()[i] - picks.base();
      out[i + shift] = (page.bytes()[page.start() + (index >>> 3)] >> (index & 7)) & 1;
    }
  }

  private static void ints(PageBody page, Picks picks, long[] out, int shift) {
    byte[] bytes = page.bytes();
    int[] positions = picks.positions();
    int origin = page.start() - picks.base() * Integer.BYTES;
    for (int i = picks.from(); i < picks.to(); i++) {
      out[i + shift] = LittleEndian.getInt(bytes, origin + positions[i] * Integer.BYTES);
    }
  }

  private static void longs(PageBody page, Picks picks, long[] out, int shift) {
    byte[] bytes = page.bytes();
    if (picks.isRange()) {
      ByteBuffer.wrap(bytes, page.start() + picks.first() * Long.BYTES, picks.count() * Long.BYTES)
          .order(ByteOrder.LITTLE_ENDIAN)
          .asLongBuffer()
          .get(out, picks.from() + shift, picks.count());
      return;
    }
    int[] positions = picks.positions();
    int origin = page.start() - picks.base() * Long.BYTES;
    for (int i = picks.from(); i < picks.to(); i++) {
      out[i + shift] = LittleEndian.getLong(bytes, origin + positions[i] * Long.BYTES);
    }
  }

  @Override
  void spread(boolean[] isNull, int at, int valueCount, int count) {
    int source = at + valueCount;
    for (int i = count - 1; i >= 0; i--) {
      int keep = isNull[i] ? 0 : 1;
      source -= keep;
      values[at + i] = values[source] & -keep;
    }
  }

  @Override
  void resize(int capacity) {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    return new LongVector(size(), nulls, values);
  }
}
