package dev.winnow.format.index.encoding;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import java.util.Objects;

/** Stores atomic values that are not null, each as its difference from the one before. */
public final class ValueList {
  private ValueList() {}

  /** Writes the rows from {@code first} up to {@code end} of a flat vector. */
  public static void write(Vector values, int first, int end, ByteSink sink) {
    sink.writeVarint(end - first);
    if (values instanceof LongVector longs) {
      long previous = 0;
      for (int row = first; row < end; row++) {
        long difference = longs.values()[row] - previous;
        sink.writeVarint(difference << 1 ^ difference >> 63);
        previous = longs.values()[row];
      }
      return;
    }
    BytesVector bytes = (BytesVector) values;
    byte[] data = bytes.data();
    int previous = 0;
    int previousEnd = 0;
    for (int row = first; row < end; row++) {
      int start = bytes.starts()[row];
      int length = bytes.lengths()[row];
      int mismatch = Arrays.mismatch(data, previous, previousEnd, data, start, start + length);
      int shared = mismatch < 0 ? length : mismatch;
      sink.writeVarint(shared);
      sink.writeVarint(length - shared);
      sink.write(data, start + shared, length - shared);
      previous = start;
      previousEnd = start + length;
    }
  }

  public static Vector read(ValueKind kind, ByteSource source) {
    int count = source.readLength();
    if (kind == ValueKind.LONG) {
      long[] values = new long[count];
      long previous = 0;
      for (int row = 0; row < count; row++) {
        long folded = source.readVarint();
        previous += folded >>> 1 ^ -(folded & 1);
        values[row] = previous;
      }
      return new LongVector(count, null, values);
    }
    VectorBuilder.Bytes values = new VectorBuilder.Bytes();
    values.reserve(count);
    int previous = 0;
    int previousLength = 0;
    for (int row = 0; row < count; row++) {
      int shared = Objects.checkIndex(source.readCount(), previousLength + 1);
      int rest = source.readLength();
      int start = values.appendBlank(shared + rest);
      System.arraycopy(values.data(), previous, values.data(), start, shared);
      source.read(values.data(), start + shared, rest);
      previous = start;
      previousLength = shared + rest;
    }
    return values.build();
  }

  /** How many values of an ascending flat vector are below the given one. */
  static int countBelow(Vector ascending, Value value) {
    if (ascending instanceof LongVector longs) {
      int found = Arrays.binarySearch(longs.values(), 0, longs.size(), value.asLong());
      return found >= 0 ? found : -found - 1;
    }
    int below = 0;
    int end = ascending.size();
    while (below < end) {
      int middle = (below + end) >>> 1;
      if (((BytesVector) ascending).compare(middle, value.asBytes()) < 0) {
        below = middle + 1;
      } else {
        end = middle;
      }
    }
    return below;
  }
}
