package dev.winnow.format.vector;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers the distinct values of flat vectors in the order met, with an open hash table. */
public abstract sealed class DistinctValues {
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  // Drawn anew so that no input collides every time. Codes do not depend on it.
  private final long seed = ThreadLocalRandom.current().nextLong();

  /** A hash in the high half and a code plus one in the low half; 0 is a free slot. */
  long[] slots = new long[256];

  private int count;

  /** An empty numbering for vectors of the same class as this one. */
  public static DistinctValues of(Vector flat) {
    return flat instanceof LongVector ? new Longs() : new Bytes();
  }

  public final int count() {
    return count;
  }

  /** The code of a row that is not null. */
  public abstract int codeOf(Vector flat, int row);

  /** The values by code. */
  public abstract Vector values();

  /** The heap that the table and the values take. */
  public final long retainedBytes() {
    return (long) Long.BYTES * slots.length + valueBytes();
  }

  abstract long valueBytes();

  final long seed() {
    return seed;
  }

  static long mix(long state, long word) {
    long product = (state ^ word) * GOLDEN_RATIO;
    return product ^ (product >>> 32);
  }

  static int finish(long state) {
    return (int) ((state * GOLDEN_RATIO) >>> 32);
  }

  /** Gives a free slot to a new value, and returns its code. */
  final int claim(int slot, int hash) {
    slots[slot] = (long) hash << 32 | ++count;
    if (count > slots.length / 2) {
      long[] old = slots;
      slots = new long[old.length * 4];
      int mask = slots.length - 1;
      for (long entry : old) {
        if (entry != 0) {
          int at = (int) (entry >>> 32) & mask;
          while (slots[at] != 0) {
            at = (at + 1) & mask;
          }
          slots[at] = entry;
        }
      }
    }
    return count - 1;
  }

  private static final class Longs extends DistinctValues {
    private long[] distinct = new long[64];

    @Override
    public int codeOf(Vector flat, int row) {
      long value = ((LongVector) flat).values()[row];
      int hash = finish(mix(seed(), value));
      int mask = slots.length - 1;
      int slot = hash & mask;
      for (; slots[slot] != 0; slot = (slot + 1) & mask) {
        int code = (int) slots[slot] - 1;
        if ((int) (slots[slot] >>> 32) == hash && distinct[code] == value) {
          return code;
        }
      }
      if (count() == distinct.length) {
        distinct = Arrays.copyOf(distinct, count() * 2);
      }
      distinct[count()] = value;
      return claim(slot, hash);
    }

    @Override
    public Vector values() {
      return new LongVector(count(), null, distinct);
    }

    @Override
    long valueBytes() {
      return (long) Long.BYTES * distinct.length;
    }
  }

  private static final class Bytes extends DistinctValues {
    private static final VarHandle WORD =
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    // Copies, so that comparisons stay within a small area of memory.
    private byte[] distinct = new byte[256];
    private int[] offsets = new int[64];

    @Override
    public int codeOf(Vector flat, int row) {
      BytesVector source = (BytesVector) flat;
      byte[] data = source.data();
      int start = source.starts()[row];
      int end = start + source.lengths()[row];
      int hash = hash(data, start, end);
      int mask = slots.length - 1;
      int slot = hash & mask;
      for (; slots[slot] != 0; slot = (slot + 1) & mask) {
        int code = (int) slots[slot] - 1;
        if ((int) (slots[slot] >>> 32) == hash
            && Arrays.equals(data, start, end, distinct, offsets[code], offsets[code + 1])) {
          return code;
        }
      }
      remember(data, start, end - start);
      return claim(slot, hash);
    }

    private void remember(byte[] data, int start, int length) {
      int used = offsets[count()];
      if (length > distinct.length - used) {
        int doubled = (int) Math.min(Integer.MAX_VALUE - 8, 2L * used);
        distinct = Arrays.copyOf(distinct, Math.max(used + length, doubled));
      }
      if (count() + 1 == offsets.length) {
        offsets = Arrays.copyOf(offsets, offsets.length * 2);
      }
      System.arraycopy(data, start, distinct, used, length);
      offsets[count() + 1] = used + length;
    }

    private int hash(byte[] data, int start, int end) {
      long state = seed() + end - start;
      int at = start;
      for (; end - at > Long.BYTES; at += Long.BYTES) {
        state = mix(state, (long) WORD.get(data, at));
      }
      long tail = 0;
      if (at < end && data.length - at >= Long.BYTES) {
        tail = (long) WORD.get(data, at) & (-1L >>> (Long.SIZE - Byte.SIZE * (end - at)));
      } else {
        for (int i = end - 1; i >= at; i--) {
          tail = tail << Byte.SIZE | (data[i] & 0xff);
        }
      }
      return finish(mix(state, tail));
    }

    @Override
    public Vector values() {
      int[] lengths = new int[count()];
      Arrays.setAll(lengths, code -> offsets[code + 1] - offsets[code]);
      return new BytesVector(count(), null, distinct, offsets, lengths);
    }

    @Override
    long valueBytes() {
      return distinct.length + (long) Integer.BYTES * offsets.length;
    }
  }
}
