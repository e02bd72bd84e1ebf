package dev.winnow.format.avro;

import dev.winnow.format.parquet.Codec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** The codecs of Avro that a table's compression can choose. */
public enum BlockCodec {
  NULL,
  DEFLATE,
  SNAPPY,
  ZSTANDARD;

  /** Avro has no LZ4, and Snappy is the most like it. */
  public static BlockCodec closestTo(Codec codec) {
    return switch (codec) {
      case UNCOMPRESSED -> NULL;
      case GZIP -> DEFLATE;
      case SNAPPY, LZ4, LZ4_RAW -> SNAPPY;
      case ZSTD -> ZSTANDARD;
    };
  }

  public byte[] compress(byte[] rows) throws IOException {
    if (this == NULL) {
      return rows;
    }
    byte[] target = new byte[Codec.maxCompressedSize(rows.length)];
    int size =
        this == DEFLATE
            ? deflate(rows, target)
            : pageCodec().compress(rows, rows.length, false, target);
    if (this == SNAPPY) {
      CRC32 checksum = new CRC32();
      checksum.update(rows);
      ByteBuffer.wrap(target).putInt(size, (int) checksum.getValue());
      size += Integer.BYTES;
    }
    return Arrays.copyOf(target, size);
  }

  /** Expands a block into the first {@code size} bytes of the target. */
  public void decompress(byte[] source, int start, int length, byte[] target, int size)
      throws IOException {
    if (this == DEFLATE) {
      inflate(source, start, length, target, size);
    } else {
      pageCodec()
          .decompress(
              source, start, this == SNAPPY ? length - Integer.BYTES : length, target, 0, size);
    }
  }

  private Codec pageCodec() {
    return this == NULL ? Codec.UNCOMPRESSED : this == SNAPPY ? Codec.SNAPPY : Codec.ZSTD;
  }

  private static int deflate(byte[] rows, byte[] target) {
    Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
    try {
      deflater.setInput(rows);
      deflater.finish();
      return deflater.deflate(target);
    } finally {
      deflater.end();
    }
  }

  private static void inflate(byte[] source, int start, int length, byte[] target, int size)
      throws IOException {
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(source, start, length);
      if (inflater.inflate(target, 0, size) != size) {
        throw new IOException("a block does not expand to its " + size + " bytes");
      }
    } catch (DataFormatException e) {
      throw new IOException(e);
    } finally {
      inflater.end();
    }
  }
}
