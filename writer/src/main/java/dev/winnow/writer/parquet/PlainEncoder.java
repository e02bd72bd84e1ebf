package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import org.apache.iceberg.types.Type;

/** Parquet's PLAIN encoding of chosen rows of a vector, none of them null. */
final class PlainEncoder {
  private PlainEncoder() {}

  static void encode(Leaf leaf, Vector vector, int[] rows, int count, PageBuffer out) {
    switch (leaf.element().getType()) {
      case BOOLEAN -> booleans(((LongVector) vector).values(), rows, count, out);
      case INT32 -> ints(((LongVector) vector).values(), rows, count, out);
      case INT64 -> longs(((LongVector) vector).values(), rows, count, out);
      case FLOAT -> floats(((LongVector) vector).values(), rows, count, out);
      case DOUBLE -> doubles(((LongVector) vector).values(), rows, count, out);
      case BYTE_ARRAY -> byteArrays((BytesVector) vector, rows, count, out);
      default -> fixed(leaf, (BytesVector) vector, rows, count, out);
    }
  }

  private static void booleans(long[] values, int[] rows, int count, PageBuffer out) {
    int at = out.extend((count + 7L) / 8);
    byte[] bytes = out.bytes();
    Arrays.fill(bytes, at, out.size(), (byte) 0);
    for (int i = 0; i < count; i++) {
      bytes[at + (i >>> 3)] |= (byte) (values[rows[i]] << (i & 7));
    }
  }

  private static void ints(long[] values, int[] rows, int count, PageBuffer out) {
    int at = out.extend((long) count * Integer.BYTES);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      LittleEndian.putInt(bytes, at + i * Integer.BYTES, (int) values[rows[i]]);
    }
  }

  private static void longs(long[] values, int[] rows, int count, PageBuffer out) {
    int at = out.extend((long) count * Long.BYTES);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      LittleEndian.putLong(bytes, at + i * Long.BYTES, values[rows[i]]);
    }
  }

  private static void floats(long[] values, int[] rows, int count, PageBuffer out) {
    int at = out.extend((long) count * Float.BYTES);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      float value = (float) SortableDouble.decode(values[rows[i]]);
      LittleEndian.putInt(bytes, at + i * Float.BYTES, Float.floatToRawIntBits(value));
    }
  }

  private static void doubles(long[] values, int[] rows, int count, PageBuffer out) {
    int at = out.extend((long) count * Double.BYTES);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      double value = SortableDouble.decode(values[rows[i]]);
      LittleEndian.putLong(bytes, at + i * Double.BYTES, Double.doubleToRawLongBits(value));
    }
  }

  private static void byteArrays(BytesVector vector, int[] rows, int count, PageBuffer out) {
    int[] starts = vector.starts();
    int[] lengths = vector.lengths();
    long total = (long) count * Integer.BYTES;
    for (int i = 0; i < count; i++) {
      total += lengths[rows[i]];
    }
    int at = out.extend(total);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      int length = lengths[rows[i]];
      LittleEndian.putInt(bytes, at, length);
      System.arraycopy(vector.data(), starts[rows[i]], bytes, at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
  }

  /** A wide decimal loses its leading bytes, which only repeat the sign. */
  private static void fixed(Leaf leaf, BytesVector vector, int[] rows, int count, PageBuffer out) {
    int width = leaf.width();
    boolean isDecimal = leaf.type().typeId() == Type.TypeID.DECIMAL;
    int skipped = isDecimal ? WideDecimal.BYTES - width : 0;
    byte invertedSign = (byte) (isDecimal && skipped == 0 ? 0x80 : 0);
    int at = out.extend((long) count * width);
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++, at += width) {
      int length = vector.lengths()[rows[i]];
      if (length != skipped + width) {
        throw new IllegalArgumentException(
            "Column \"%s\" is %s and cannot hold a value of %d bytes"
                .formatted(String.join(".", leaf.names()), leaf.type(), length));
      }
      System.arraycopy(vector.data(), vector.starts()[rows[i]] + skipped, bytes, at, width);
      bytes[at] ^= invertedSign;
    }
  }
}
