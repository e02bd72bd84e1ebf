package dev.winnow.format.io;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Gzip with the file's name as the header's comment. The stream's CRC finds changed bytes, and the
 * name finds the intact bytes of another file.
 */
public final class NamedGzip {
  private static final int HEADER_BYTES = 10;
  private static final int FLAGS_AT = 3;
  private static final byte ONLY_COMMENT = 0x10;
  private static final int BUFFER_BYTES = 32 << 10;

  private NamedGzip() {}

  /** The bytes to store at a location. */
  public static byte[] compress(String location, byte[] content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new QuickGzip(bytes)) {
      // The header is written by now, and nothing else.
      bytes.write(comment(location));
      gzip.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] stored = bytes.toByteArray();
    stored[FLAGS_AT] = ONLY_COMMENT;
    return stored;
  }

  /** The content of the bytes at a location. Other writers leave no comment, which passes. */
  public static byte[] expand(String location, byte[] stored) {
    byte[] content;
    try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(stored), BUFFER_BYTES)) {
      content = gzip.readAllBytes();
    } catch (IOException e) {
      throw new DamagedFileException(location, "it is not intact gzip (" + e + ")", e);
    }
    byte[] name = comment(location);
    int end = Math.min(stored.length, HEADER_BYTES + name.length);
    if (stored[FLAGS_AT] == ONLY_COMMENT
        && !Arrays.equals(stored, HEADER_BYTES, end, name, 0, name.length)) {
      throw new DamagedFileException(location, "it was written under another name");
    }
    return content;
  }

  private static byte[] comment(String location) {
    return (Storage.nameOf(location) + '\0').getBytes(StandardCharsets.UTF_8);
  }

  /** Each commit compresses the list of all snapshots, and racing writers wait for that. */
  private static final class QuickGzip extends GZIPOutputStream {
    QuickGzip(OutputStream out) throws IOException {
      super(out, BUFFER_BYTES);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
