package dev.winnow.reader.parquet;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Collects PLAIN byte strings. Neighbours are copied at once, with what lies between them. */
final class BytesSink extends ValueSink {
  /** The most room that is set aside on the guess that the rest will be like the start. */
  private static final int GUESS_LIMIT = 1 << 20;

  private final boolean isFixed;
  private byte[] data = new byte[0];
  private int used;
  private int[] starts;
  private int[] lengths;

  BytesSink(Type type, int capacity) {
    super(capacity);
    this.isFixed = type != Type.BYTE_ARRAY;
    this.starts = new int[capacity];
    this.lengths = new int[capacity];
  }

  @Override
  void decode(PageValues page, Picks picks, int at) {
    int end = at + picks.count();
    if (isFixed) {
      locateFixed(page, picks, at);
    } else {
      page.locate(picks, starts, lengths, at);
    }
    byte[] source = page.plain().bytes();

    int first = starts[at];
    int span = starts[end - 1] + lengths[end - 1] - first;
    int total = picks.isRange() ? span : totalLength(at, end);
    if (span / 2 <= total) {
      reserveData(span, end);
      System.arraycopy(source, first, data, used, span);
      int shift = used - first;
      for (int i = at; i < end; i++) {
        starts[i] += shift;
      }
      used += span;
    } else {
      reserveData(total, end);
      for (int i = at; i < end; i++) {
        System.arraycopy(source, starts[i], data, used, lengths[i]);
        starts[i] = used;
        used += lengths[i];
      }
    }
  }

  private int totalLength(int from, int to) {
    int total = 0;
    for (int i = from; i < to; i++) {
      total += lengths[i];
    }
    return total;
  }

  private void locateFixed(PageValues page, Picks picks, int at) {
    int width = (int) (page.bitsOfValue() / Byte.SIZE);
    int origin = page.plain().start() - picks.base() * width;
    for (int i = picks.from(); i < picks.to(); i++) {
      starts[at + i - picks.from()] = origin + picks.positions()[i] * width;
    }
    Arrays.fill(lengths, at, at + picks.count(), width);
  }

  private void reserveData(int more, int rowsSoFar) {
    int needed = Math.addExact(used, more);
    if (needed > data.length) {
      long guess = (long) needed * (capacity() - rowsSoFar) / rowsSoFar;
      long spare = guess == 0 ? 0 : Math.max(guess + guess / 16, used / 2);
      long limit = Math.min(Math.max(GUESS_LIMIT, used), Integer.MAX_VALUE - 8L - needed);
      data = Arrays.copyOf(data, needed + (int) Math.min(spare, limit));
    }
  }

  @Override
  void spread(boolean[] isNull, int at, int valueCount, int count) {
    spread(starts, isNull, at, valueCount, count);
    spread(lengths, isNull, at, valueCount, count);
  }

  @Override
  void resize(int capacity) {
    starts = Arrays.copyOf(starts, capacity);
    lengths = Arrays.copyOf(lengths, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    return new BytesVector(size(), nulls, data, starts, lengths);
  }
}
