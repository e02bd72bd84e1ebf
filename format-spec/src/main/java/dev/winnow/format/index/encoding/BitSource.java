package dev.winnow.format.index.encoding;

import java.util.Objects;

/** Reads what a {@link BitSink} wrote. */
public final class BitSource {
  private final byte[] bytes;
  private long position;

  public BitSource(byte[] bytes, int start) {
    this.bytes = bytes;
    this.position = (long) start * Byte.SIZE;
  }

  /** A number of at most 32 bits. */
  public long read(int width) {
    long value = peek() & (1L << width) - 1;
    position += width;
    return value;
  }

  long readUnary() {
    long start = position;
    while ((int) peek() == 0) {
      position += Integer.SIZE;
    }
    position += Long.numberOfTrailingZeros(peek()) + 1;
    return position - start - 1;
  }

  public void skip(long bits) {
    position += bits;
  }

  private long peek() {
    return KeyHash.word(bytes, (int) Objects.checkIndex(position >>> 3, bytes.length + 1L))
        >>> (position & 7);
  }
}
