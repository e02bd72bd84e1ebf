package dev.winnow.format.parquet;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Zstandard frames. A raw frame holds its content as it is: any zstd decoder reads it, and ours
 * uses it in place.
 */
public final class ZstdFrames {
  /** Magic number (4), frame descriptor (1), content size (4) and block header (3). */
  public static final int RAW_OVERHEAD = 12;

  /** The most that one block, and so one raw frame, holds. */
  public static final int RAW_LIMIT = 128 << 10;

  private static final int MAGIC = 0xFD2FB528;
  private static final byte SINGLE_SEGMENT_WITH_SIZE = (byte) 0xA0;

  /** Shorter matches save little in strings, and slow both directions by up to a third. */
  private static final int TEXT_MATCH = 7;

  private static final int DEFAULT_MATCH = 0;

  // Making a context costs more than coding a page. They hold native memory that nothing frees,
  // so they are pooled, and not left behind by each thread that ends.
  private static final Deque<ZstdCompressCtx> COMPRESSORS = new ConcurrentLinkedDeque<>();
  private static final Deque<ZstdDecompressCtx> DECOMPRESSORS = new ConcurrentLinkedDeque<>();

  private ZstdFrames() {}

  /** Writes a raw frame, and returns its length. */
  public static int writeRaw(byte[] content, int size, byte[] target) {
    putHeader(target, size, size, true);
    System.arraycopy(content, 0, target, RAW_OVERHEAD, size);
    return RAW_OVERHEAD + size;
  }

  public static boolean isRaw(byte[] frame, int start, int length, int size) {
    return length == size + RAW_OVERHEAD && firstBlock(frame, start) == rawBlock(size, true);
  }

  /** Writes the headers of a frame and of its first block, a raw one. */
  static void putHeader(byte[] target, int size, int blockSize, boolean isLast) {
    LittleEndian.putInt(target, 0, MAGIC);
    target[4] = SINGLE_SEGMENT_WITH_SIZE;
    LittleEndian.putInt(target, 5, size);
    LittleEndian.putInt(target, 9, rawBlock(blockSize, isLast));
  }

  /** The size of a frame's first block if that is raw and not the last, else -1. */
  static int leadingRawBlock(byte[] frame, int start, int length) {
    int header = length > RAW_OVERHEAD ? firstBlock(frame, start) : -1;
    return (header & 0b111) == 0 ? header >> 3 : -1;
  }

  static int compress(byte[] source, int length, boolean isText, byte[] target) {
    ZstdCompressCtx context =
        Objects.requireNonNullElseGet(COMPRESSORS.poll(), ZstdCompressCtx::new);
    try {
      context.setLevel(1).setMinMatch(isText ? TEXT_MATCH : DEFAULT_MATCH);
      return context.compressByteArray(target, 0, target.length, source, 0, length);
    } finally {
      COMPRESSORS.push(context);
    }
  }

  static int decompress(byte[] source, int start, int length, byte[] target, int at, int size) {
    ZstdDecompressCtx context =
        Objects.requireNonNullElseGet(DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
    try {
      return context.decompressByteArray(target, at, size, source, start, length);
    } finally {
      DECOMPRESSORS.push(context);
    }
  }

  /** The header of the first block of a frame that starts as ours do, else -1. */
  private static int firstBlock(byte[] frame, int start) {
    return frame[start + 4] == SINGLE_SEGMENT_WITH_SIZE
        ? LittleEndian.getInt(frame, start + 8) >>> Byte.SIZE
        : -1;
  }

  private static int rawBlock(int size, boolean isLast) {
    return size << 3 | (isLast ? 1 : 0);
  }
}
