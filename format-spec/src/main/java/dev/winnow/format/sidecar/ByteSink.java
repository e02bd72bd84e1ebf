package dev.winnow.format.sidecar;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A growing array of bytes in the sidecar's encodings. Fixed-width numbers are little-endian. */
public final class ByteSink {
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes = new byte[64];
  private int size;

  public int size() {
    return size;
  }

  /** Forgets all but the first bytes. */
  public void truncate(int length) {
    size = length;
  }

  public void writeInt(int value) {
    reserve(Integer.BYTES);
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      bytes[size++] = (byte) (value >>> shift);
    }
  }

  /** Seven bits a byte, lowest first; the value is taken as unsigned. */
  public void writeVarint(long value) {
    reserve(MAX_VARINT_BYTES);
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
  }

  public void write(byte[] source, int start, int length) {
    reserve(length);
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }

  public void write(ByteSink other) {
    write(other.bytes, 0, other.size);
  }

  public void writeString(String text) {
    byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
    writeVarint(encoded.length);
    write(encoded, 0, encoded.length);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + (size >> 1)));
    }
  }
}
