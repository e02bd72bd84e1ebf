package dev.winnow.format.index.encoding;

import dev.winnow.format.sidecar.ByteSink;

/** Writes numbers of any width into bytes, lowest bit first. */
public final class BitSink {
  private final ByteSink bytes;
  private long pending;
  private int pendingBits;

  public BitSink(ByteSink bytes) {
    this.bytes = bytes;
  }

  /** Writes a value that fits the width, which is at most 32. */
  public void write(long value, int width) {
    pending |= value << pendingBits;
    pendingBits += width;
    if (pendingBits >= Integer.SIZE) {
      bytes.writeInt((int) pending);
      pending >>>= Integer.SIZE;
      pendingBits -= Integer.SIZE;
    }
  }

  /** Writes this many zeros, and then a one. */
  void writeUnary(long zeros) {
    long left = zeros;
    for (; left >= Integer.SIZE; left -= Integer.SIZE) {
      write(0, Integer.SIZE);
    }
    write(1L << left, (int) left + 1);
  }

  /** Fills the last byte with zeros. */
  public void align() {
    int size = bytes.size() + (pendingBits + 7) / Byte.SIZE;
    bytes.writeInt((int) pending);
    bytes.truncate(size);
    pending = 0;
    pendingBits = 0;
  }
}
