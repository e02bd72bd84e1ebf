package dev.winnow.format.sidecar;

import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** Reads what a {@link ByteSink} wrote, from bytes whose checksum has been verified. */
public final class ByteSource {
  private final byte[] bytes;
  private int position;

  public ByteSource(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  public int position() {
    return position;
  }

  public int readInt() {
    int value = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      value |= (bytes[position++] & 0xff) << shift;
    }
    return value;
  }

  public long readVarint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  /** A varint that fits an int. */
  public int readCount() {
    return (int) Objects.checkIndex(readVarint(), Integer.MAX_VALUE + 1L);
  }

  /** A count of things that follow, each in at least one byte, so that it is safe to allocate. */
  public int readLength() {
    int count = readCount();
    Objects.checkFromIndexSize(position, count, bytes.length);
    return count;
  }

  public void read(byte[] target, int start, int length) {
    System.arraycopy(bytes, position, target, start, length);
    position += length;
  }

  public String readString() {
    int length = readLength();
    position += length;
    return new String(bytes, position - length, length, StandardCharsets.UTF_8);
  }
}
