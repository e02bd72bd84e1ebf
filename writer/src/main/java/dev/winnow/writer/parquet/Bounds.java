package dev.winnow.writer.parquet;

import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Makes bounds from a leaf's extremes, in the forms of Iceberg and of Parquet. Bounds of strings
 * are short and valid UTF-8, yet true in unsigned byte order whatever the values hold.
 */
final class Bounds {
  static final int USUAL_BYTES = 64;
  static final int KEY_BYTES = 4096;

  private final Leaf leaf;
  private final Type.TypeID typeId;
  private final int maxBytes;

  Bounds(Leaf leaf, int maxBytes) {
    this.leaf = leaf;
    this.typeId = leaf.type().typeId();
    this.maxBytes = maxBytes;
  }

  ByteBuffer icebergLower(Value least) {
    return hasAnyLength() ? ByteBuffer.wrap(prefix(least.asBytes())) : icebergForm(least);
  }

  /** Null if no short value lies above. */
  @Nullable ByteBuffer icebergUpper(Value greatest) {
    return hasAnyLength() ? above(greatest.asBytes()) : icebergForm(greatest);
  }

  ByteBuffer parquetLower(Value least) {
    return hasAnyLength() ? icebergLower(least) : plain(least, SortableDouble.NEGATIVE_ZERO);
  }

  @Nullable ByteBuffer parquetUpper(Value greatest) {
    return hasAnyLength() ? icebergUpper(greatest) : plain(greatest, SortableDouble.ZERO);
  }

  private boolean hasAnyLength() {
    return typeId == Type.TypeID.STRING || typeId == Type.TypeID.BINARY;
  }

  private ByteBuffer icebergForm(Value value) {
    return Conversions.toByteBuffer(leaf.type(), IcebergValues.toJava(leaf.type(), value));
  }

  /** Parquet asks that a bound of zero takes in both zeros. */
  private ByteBuffer plain(Value value, long outerZero) {
    boolean isZero =
        SortableDouble.holds(leaf.type()) && SortableDouble.decode(value.asLong()) == 0;
    VectorBuilder one = VectorBuilder.of(value.kind());
    one.appendValue(isZero ? Value.of(outerZero) : value);
    PageBuffer out = new PageBuffer();
    PlainEncoder.encode(leaf, one.build(), new int[1], 1, out);
    return ByteBuffer.wrap(out.bytes(), 0, out.size());
  }

  private byte[] prefix(byte[] value) {
    int length = Math.min(value.length, maxBytes);
    if (typeId == Type.TypeID.STRING) {
      // The decoder stops at the first byte that is invalid or starts a cut character.
      ByteBuffer in = ByteBuffer.wrap(value, 0, length);
      StandardCharsets.UTF_8.newDecoder().decode(in, CharBuffer.allocate(length), true);
      length = in.position();
    }
    return Arrays.copyOf(value, length);
  }

  private @Nullable ByteBuffer above(byte[] value) {
    byte[] prefix = prefix(value);
    if (prefix.length == value.length) {
      return ByteBuffer.wrap(prefix);
    }
    return typeId == Type.TypeID.STRING ? nextText(prefix) : nextBytes(prefix);
  }

  private static @Nullable ByteBuffer nextBytes(byte[] prefix) {
    for (int i = prefix.length - 1; i >= 0; i--) {
      if (++prefix[i] != 0) {
        return ByteBuffer.wrap(Arrays.copyOf(prefix, i + 1));
      }
    }
    return null;
  }

  private static @Nullable ByteBuffer nextText(byte[] prefix) {
    int[] codePoints = new String(prefix, StandardCharsets.UTF_8).codePoints().toArray();
    for (int i = codePoints.length - 1; i >= 0; i--) {
      int next = codePoints[i] + 1;
      if (next <= Character.MAX_CODE_POINT) {
        codePoints[i] = next == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : next;
        return ByteBuffer.wrap(new String(codePoints, 0, i + 1).getBytes(StandardCharsets.UTF_8));
      }
    }
    return null;
  }
}
