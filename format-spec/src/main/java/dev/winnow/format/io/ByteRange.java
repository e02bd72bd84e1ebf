package dev.winnow.format.io;

/** The bytes of a file from one position up to another. */
public record ByteRange(long start, long end) {
  public int length() {
    return Math.toIntExact(end - start);
  }
}
