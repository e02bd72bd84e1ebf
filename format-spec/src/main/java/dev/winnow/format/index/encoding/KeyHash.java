package dev.winnow.format.index.encoding;

import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The 64-bit hash of a filter's keys. Stored filters depend on it, so it never changes. */
public final class KeyHash {
  /** The key that stands for null. */
  public static final long NULL = 0x6e756c6c6e756c6cL;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private KeyHash() {}

  public static long of(Value value) {
    return value.kind() == ValueKind.LONG
        ? of(value.asLong())
        : of(value.asBytes(), 0, value.asBytes().length);
  }

  /** The hash of a row of a flat atomic vector, which is not null. */
  public static long of(Vector flat, int row) {
    if (flat instanceof BytesVector bytes) {
      int start = bytes.starts()[row];
      return of(bytes.data(), start, start + bytes.lengths()[row]);
    }
    return of(((LongVector) flat).values()[row]);
  }

  /** One step of SplitMix64. */
  public static long of(long value) {
    long hash = value + 0x9e3779b97f4a7c15L;
    hash = (hash ^ hash >>> 30) * 0xbf58476d1ce4e5b9L;
    hash = (hash ^ hash >>> 27) * 0x94d049bb133111ebL;
    return hash ^ hash >>> 31;
  }

  /** Mixes in each whole word, then the remaining bytes with a 1 after them. */
  public static long of(byte[] data, int start, int end) {
    long hash = 0;
    int at = start;
    for (; end - at >= Long.BYTES; at += Long.BYTES) {
      hash = of(hash ^ (long) WORD.get(data, at));
    }
    long stop = 1L << Byte.SIZE * (end - at);
    return of(hash ^ (stop | word(data, at) & stop - 1));
  }

  /** The eight bytes at an offset, with zeros for those past the array's end. */
  public static long word(byte[] data, int at) {
    if (data.length - at >= Long.BYTES) {
      return (long) WORD.get(data, at);
    }
    long word = 0;
    for (int i = data.length - 1; i >= at; i--) {
      word = word << Byte.SIZE | data[i] & 0xff;
    }
    return word;
  }
}
