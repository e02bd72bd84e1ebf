package dev.winnow.writer.parquet;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** A buffered stream that knows its position in the file. */
final class FileOutput implements AutoCloseable {
  private static final int BUFFER_BYTES = 256 << 10;

  private final OutputStream out;
  private long position;

  FileOutput(OutputStream file) {
    this.out = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  long position() {
    return position;
  }

  void write(byte[] bytes) throws IOException {
    write(bytes, bytes.length);
  }

  void write(byte[] bytes, int length) throws IOException {
    // The JDK copies each write into native memory of its size, which it then keeps.
    for (int start = 0; start < length; start += BUFFER_BYTES) {
      out.write(bytes, start, Math.min(BUFFER_BYTES, length - start));
    }
    position += length;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
