package dev.winnow.format.parquet;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** The Parquet codecs that need no library beyond Spark's. Names are those of Parquet. */
public enum Codec {
  UNCOMPRESSED,
  SNAPPY,
  GZIP,
  ZSTD,
  LZ4_RAW,
  /** LZ4 in Hadoop's frames, which Parquet has deprecated. It is read and never written. */
  LZ4;

  private static final int TRUSTED_SIZE = 8 << 20;
  private static final int MAX_GZIP_RATIO = 1032;

  /** The codec to write with, by the name that a user gives it. */
  public static Codec named(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "zstd" -> ZSTD;
      case "snappy" -> SNAPPY;
      case "gzip" -> GZIP;
      case "lz4", "lz4_raw" -> LZ4_RAW;
      case "none", "uncompressed" -> UNCOMPRESSED;
      default ->
          throw new IllegalArgumentException(
              "\"" + name + "\" is not a codec; use zstd, snappy, gzip, lz4 or none");
    };
  }

  /** Room that is enough for any codec's output. Snappy has the worst case. */
  public static int maxCompressedSize(int size) {
    return Math.addExact(size, size / 6 + 128);
  }

  /** Compresses the start of one array to the start of another, and returns the size. */
  public int compress(byte[] source, int length, boolean isText, byte[] target) throws IOException {
    return switch (this) {
      case UNCOMPRESSED -> copy(source, 0, length, target, 0);
      case SNAPPY -> Snappy.compress(source, 0, length, target, 0);
      case GZIP -> gzip(source, length, target);
      case ZSTD -> ZstdFrames.compress(source, length, isText, target);
      case LZ4_RAW ->
          LZ4Factory.fastestInstance().fastCompressor().compress(source, 0, length, target, 0);
      case LZ4 -> throw new UnsupportedOperationException("LZ4 is written as LZ4_RAW");
    };
  }

  /** Whether it is worth setting aside so many bytes for what some others expand to. */
  public boolean mayExpandTo(byte[] source, int start, int length, int size) throws IOException {
    if (size <= Math.max(TRUSTED_SIZE, (long) MAX_GZIP_RATIO * length)) {
      return true;
    }
    // Only zstd shrinks more, and counting what it gives takes no room.
    try (InputStream frames =
        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(source, start, length))) {
      return this == ZSTD && frames.skip(size) == size;
    }
  }

  /** Decompresses exactly {@code size} bytes, or throws. */
  public void decompress(byte[] source, int start, int length, byte[] target, int at, int size)
      throws IOException {
    int produced =
        switch (this) {
          case UNCOMPRESSED -> copy(source, start, length, target, at);
          // Snappy writes as much as its input says, whatever the room.
          case SNAPPY ->
              Snappy.uncompressedLength(source, start, length) == size
                  ? Snappy.uncompress(source, start, length, target, at)
                  : -1;
          case GZIP -> gunzip(source, start, length, target, at, size);
          case ZSTD -> ZstdFrames.decompress(source, start, length, target, at, size);
          case LZ4_RAW -> expandLz4(source, start, length, target, at, size);
          case LZ4 -> expandHadoopLz4(ByteBuffer.wrap(source, start, length), target, at, size);
        };
    if (produced != size) {
      throw new IOException("a page does not expand to its " + size + " bytes");
    }
  }

  private static int copy(byte[] source, int start, int length, byte[] target, int at) {
    System.arraycopy(source, start, target, at, length);
    return length;
  }

  private static int gzip(byte[] source, int length, byte[] target) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(source, 0, length);
    }
    return copy(zipped.toByteArray(), 0, zipped.size(), target, 0);
  }

  private static int gunzip(byte[] source, int start, int length, byte[] target, int at, int size)
      throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(source, start, length))) {
      return in.readNBytes(target, at, size);
    }
  }

  private static int expandLz4(
      byte[] source, int start, int length, byte[] target, int at, int room) {
    return LZ4Factory.fastestInstance()
        .safeDecompressor()
        .decompress(source, start, length, target, at, room);
  }

  /** Each frame is its expanded size, then blocks that each start with their stored size. */
  private static int expandHadoopLz4(ByteBuffer in, byte[] target, int at, int size) {
    int produced = 0;
    while (produced < size) {
      int frameEnd = produced + in.getInt();
      while (produced < frameEnd) {
        int length = in.getInt();
        int start = in.position();
        in.position(start + length);
        produced += expandLz4(in.array(), start, length, target, at + produced, size - produced);
      }
    }
    return produced;
  }
}
