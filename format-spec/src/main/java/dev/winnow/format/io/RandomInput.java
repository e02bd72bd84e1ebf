package dev.winnow.format.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** An open file that is read by position, by any number of threads. Failures name the file. */
public final class RandomInput implements AutoCloseable {
  /** Fills part of an array from a position as far as the file goes, and tells how far that is. */
  interface Source {
    int read(long position, byte[] target, int offset, int length) throws IOException;
  }

  /** A longer read may come from a damaged length, so it must first prove that the file has it. */
  private static final int TRUSTED_LENGTH = 16 << 20;

  private final String location;
  private final Source source;
  private final Closeable handle;
  private final int worthwhileGap;

  RandomInput(String location, Source source, Closeable handle, int worthwhileGap) {
    this.location = location;
    this.source = source;
    this.handle = handle;
    this.worthwhileGap = worthwhileGap;
  }

  /** Reading this many needless bytes costs about as much as one more request. */
  public int worthwhileGap() {
    return worthwhileGap;
  }

  public byte[] read(long position, int length) {
    if (length > TRUSTED_LENGTH) {
      read(position + length - 1, 1);
    }
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  public void read(long position, byte[] target, int offset, int length) {
    if (fill(position, target, offset, length) < length) {
      throw new DamagedFileException(location, "it ends before byte " + (position + length));
    }
  }

  /** Fewer bytes where the file ends sooner. */
  public byte[] readUpTo(long position, int length) {
    byte[] bytes = new byte[length];
    int count = fill(position, bytes, 0, length);
    return count == length ? bytes : Arrays.copyOf(bytes, count);
  }

  private int fill(long position, byte[] target, int offset, int length) {
    try {
      return source.read(position, target, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location + ": " + e, e);
    }
  }

  @Override
  public void close() {
    try {
      handle.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close " + location, e);
    }
  }
}
