package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Arrays;

/** Growing bytes that encoders write straight into. */
final class PageBuffer {
  /** Encoders store whole words, and so up to this far past their end. */
  private static final int SLACK = Long.BYTES;

  private byte[] bytes = new byte[32];
  private int size;

  /** The array, until the next call that adds bytes. */
  byte[] bytes() {
    return bytes;
  }

  int size() {
    return size;
  }

  void clear() {
    size = 0;
  }

  /** Adds bytes for the caller to fill, and returns where they start. */
  int extend(long length) {
    int start = size;
    int needed = Math.toIntExact(start + length + SLACK);
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(needed, size + Math.min(size, 1 << 24)));
    }
    size = needed - SLACK;
    return start;
  }

  /** Adds the low bytes of a number. */
  void add(int value, int length) {
    int at = extend(length);
    LittleEndian.putInt(bytes, at, value);
  }

  void addVarint(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      add(rest | 0x80, 1);
    }
    add(rest, 1);
  }
}
