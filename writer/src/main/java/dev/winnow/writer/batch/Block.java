package dev.winnow.writer.batch;

import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A batch as bytes, for a shuffle or a spill; it never outlives a write. Each vector is a tag, its
 * size, its null flags if any, and its values. Integers are offsets from their minimum, without the
 * low bits that all share (29 in FLOATs of one sign), in as few whole bytes as the greatest needs.
 *
 * @param length a multiple of eight, with at least eight bytes of padding
 */
public record Block(byte[] bytes, int length) {
  private static final byte LONGS = 0;
  private static final byte BYTES = 1;
  private static final byte STRUCT = 2;
  private static final byte LIST = 3;
  private static final int MAX_HEADER_BYTES = 48;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public static Block of(StructVector batch) {
    long capacity = RowSizes.total(batch) + MAX_HEADER_BYTES * (vectorCount(batch) + 1L);
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(capacity));
    write(batch, out);
    return new Block(out.array(), (out.position() + 2 * Long.BYTES - 1) & -Long.BYTES);
  }

  /** The rows, in arrays of their own. */
  public StructVector toBatch() {
    return (StructVector) read(ByteBuffer.wrap(bytes, 0, length));
  }

  private static int vectorCount(Vector vector) {
    if (vector instanceof StructVector struct) {
      return 1 + struct.fields().stream().mapToInt(Block::vectorCount).sum();
    }
    return vector instanceof ListVector lists ? 1 + vectorCount(lists.elements()) : 1;
  }

  private static void write(Vector source, ByteBuffer out) {
    Vector vector = source.flatten();
    int size = vector.size();
    boolean[] nulls = vector.nulls();
    out.putInt(size).put((byte) (nulls == null ? 0 : 1));
    if (nulls != null) {
      packFlags(nulls, size, out);
    }
    if (vector instanceof LongVector longs) {
      pack(longs.values(), size, out.put(LONGS));
    } else if (vector instanceof BytesVector values) {
      pack(widen(values.lengths(), size), size, out.put(BYTES));
      out.position(Concatenation.copyValues(values, out.array(), out.position()));
    } else if (vector instanceof StructVector struct) {
      out.put(STRUCT).putInt(struct.fields().size());
      struct.fields().forEach(field -> write(field, out));
    } else {
      ListVector lists = Concatenation.tight((ListVector) vector);
      pack(widen(lists.offsets(), size + 1), size + 1, out.put(LIST));
      write(lists.elements(), out);
    }
  }

  private static Vector read(ByteBuffer in) {
    int size = in.getInt();
    boolean[] nulls = in.get() == 0 ? null : unpackFlags(in, size);
    return switch (in.get()) {
      case LONGS -> new LongVector(size, nulls, unpack(in, size));
      case BYTES -> {
        int[] lengths = narrow(unpack(in, size));
        int[] starts = new int[size];
        int total = 0;
        for (int row = 0; row < size; total += lengths[row++]) {
          starts[row] = total;
        }
        byte[] data = new byte[total];
        in.get(data);
        yield new BytesVector(size, nulls, data, starts, lengths);
      }
      case STRUCT -> {
        List<Vector> fields = new ArrayList<>();
        for (int remaining = in.getInt(); remaining > 0; remaining--) {
          fields.add(read(in));
        }
        yield new StructVector(size, nulls, fields);
      }
      default -> new ListVector(size, nulls, narrow(unpack(in, size + 1)), read(in));
    };
  }

  private static void packFlags(boolean[] flags, int count, ByteBuffer out) {
    for (int first = 0; first < count; first += Long.SIZE) {
      long word = 0;
      for (int i = first; i < Math.min(count, first + Long.SIZE); i++) {
        word |= (flags[i] ? 1L : 0L) << i;
      }
      out.putLong(word);
    }
  }

  private static boolean[] unpackFlags(ByteBuffer in, int count) {
    boolean[] flags = new boolean[count];
    for (int first = 0; first < count; first += Long.SIZE) {
      for (long word = in.getLong(); word != 0; word &= word - 1) {
        flags[first + Long.numberOfTrailingZeros(word)] = true;
      }
    }
    return flags;
  }

  private static void pack(long[] values, int count, ByteBuffer out) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    long differing = 0;
    for (int i = 0; i < count; i++) {
      min = Math.min(min, values[i]);
      max = Math.max(max, values[i]);
      differing |= values[i] ^ values[0];
    }
    int shift = Long.numberOfTrailingZeros(differing) % Long.SIZE;
    int width = (Long.SIZE - Long.numberOfLeadingZeros((max - min) >>> shift) + 7) / Byte.SIZE;
    out.putLong(min).put((byte) shift).put((byte) width);
    byte[] target = out.array();
    int at = out.position();
    // Each whole word is stored, and its unused bytes are overwritten by the next.
    for (int i = 0; i < count; i++, at += width) {
      WORD.set(target, at, (values[i] - min) >>> shift);
    }
    out.position(at);
  }

  private static long[] unpack(ByteBuffer in, int count) {
    long min = in.getLong();
    int shift = in.get();
    int width = in.get();
    long mask = width == 0 ? 0 : -1L >>> (Long.SIZE - Byte.SIZE * width);
    byte[] source = in.array();
    int at = in.position();
    long[] values = new long[count];
    for (int i = 0; i < count; i++, at += width) {
      values[i] = min + (((long) WORD.get(source, at) & mask) << shift);
    }
    in.position(at);
    return values;
  }

  private static long[] widen(int[] values, int count) {
    long[] wide = new long[count];
    for (int i = 0; i < count; i++) {
      wide[i] = values[i];
    }
    return wide;
  }

  private static int[] narrow(long[] values) {
    int[] narrow = new int[values.length];
    for (int i = 0; i < narrow.length; i++) {
      narrow[i] = (int) values[i];
    }
    return narrow;
  }
}
