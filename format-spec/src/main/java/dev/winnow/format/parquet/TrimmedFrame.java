package dev.winnow.format.parquet;

import org.jspecify.annotations.Nullable;

/**
 * A zstd frame for a page that ends in 64-bit numbers which all have the same high bytes. It holds
 * those bytes once, and tells a zstd decoder to copy them from each number to the next. Such
 * commands are all alike and so take no bits, which lets us write and read the frame with a plain
 * loop, ten times as fast as zstd and at about its size.
 *
 * <p>Its three blocks are: raw, up to the end of the first number; the second number, whose command
 * makes 8 the repeated offset; all other numbers.
 *
 * @param headSize the bytes of the first block
 * @param restCount the numbers in the third block
 * @param lowBytes of each number, in which they differ
 */
public record TrimmedFrame(int headSize, int restCount, int lowBytes) {
  /** A zstd match is at least three bytes long. */
  private static final int MAX_LOW_BYTES = 5;

  /** From here on, zstd writes the count of a block's commands in two bytes. */
  private static final int MIN_REST_COUNT = 128;

  private static final int OPENING_BYTES = 6;
  private static final int SECOND_CLOSING_BYTES = 6;
  private static final int REST_CLOSING_BYTES = 7;
  private static final int COMMANDS_BYTES = 5;

  /** The frame for content that ends in this many numbers, or null if they do not suit. */
  public static @Nullable TrimmedFrame plan(byte[] content, int size, int count) {
    if (count - 2 < MIN_REST_COUNT || size > ZstdFrames.RAW_LIMIT) {
      return null;
    }
    int start = size - count * Long.BYTES;
    long first = LittleEndian.getLong(content, start);
    long differing = 1;
    for (int at = start; at < size; at += Long.BYTES) {
      differing |= LittleEndian.getLong(content, at) ^ first;
    }
    int lowBytes = Long.BYTES - Long.numberOfLeadingZeros(differing) / Byte.SIZE;
    return lowBytes > MAX_LOW_BYTES
        ? null
        : new TrimmedFrame(start + Long.BYTES, count - 2, lowBytes);
  }

  /** Null for any other zstd frame. The array may be read a word past the frame. */
  public static @Nullable TrimmedFrame parse(byte[] bytes, int start, int length, int size) {
    int headSize = ZstdFrames.leadingRawBlock(bytes, start, length);
    if (headSize < Long.BYTES || (size - headSize) % Long.BYTES != 0) {
      return null;
    }
    int restCount = (size - headSize) / Long.BYTES - 1;
    int lowBytes = bytes[start + length - COMMANDS_BYTES + 1];
    TrimmedFrame frame = new TrimmedFrame(headSize, restCount, lowBytes);
    boolean fits =
        size <= ZstdFrames.RAW_LIMIT
            && restCount >= MIN_REST_COUNT
            && lowBytes >= 1
            && lowBytes <= MAX_LOW_BYTES
            && frame.length() == length;
    return fits && frame.isAt(bytes, start) ? frame : null;
  }

  public int length() {
    return restClosingAt() + REST_CLOSING_BYTES;
  }

  /** Writes in ascending order, because each store spills over what comes next. */
  public void write(byte[] content, byte[] target) {
    ZstdFrames.putHeader(target, size(), headSize, false);
    System.arraycopy(content, 0, target, ZstdFrames.RAW_OVERHEAD, headSize);
    LittleEndian.putLong(target, secondAt() - OPENING_BYTES, secondOpening());
    LittleEndian.putLong(target, secondAt(), LittleEndian.getLong(content, headSize));
    LittleEndian.putLong(target, secondAt() + lowBytes, secondClosing());
    LittleEndian.putLong(target, restAt() - OPENING_BYTES, restOpening());
    int to = restAt();
    for (int from = headSize + Long.BYTES; from < size(); from += Long.BYTES, to += lowBytes) {
      LittleEndian.putLong(target, to, LittleEndian.getLong(content, from));
    }
    LittleEndian.putLong(target, to, restClosing());
  }

  public void expand(byte[] bytes, int start, byte[] content) {
    System.arraycopy(bytes, start + ZstdFrames.RAW_OVERHEAD, content, 0, headSize);
    long mask = mask(lowBytes);
    long high = LittleEndian.getLong(content, headSize - Long.BYTES) & ~mask;
    long second = LittleEndian.getLong(bytes, start + secondAt());
    LittleEndian.putLong(content, headSize, high | (second & mask));
    int from = start + restAt();
    for (int to = headSize + Long.BYTES; to < size(); to += Long.BYTES, from += lowBytes) {
      LittleEndian.putLong(content, to, high | (LittleEndian.getLong(bytes, from) & mask));
    }
  }

  private boolean isAt(byte[] bytes, int start) {
    return read(bytes, start + secondAt() - OPENING_BYTES, OPENING_BYTES) == secondOpening()
        && read(bytes, start + secondAt() + lowBytes, SECOND_CLOSING_BYTES) == secondClosing()
        && read(bytes, start + restAt() - OPENING_BYTES, OPENING_BYTES) == restOpening()
        && read(bytes, start + restClosingAt(), REST_CLOSING_BYTES) == restClosing();
  }

  private int size() {
    return headSize + (1 + restCount) * Long.BYTES;
  }

  private int secondAt() {
    return ZstdFrames.RAW_OVERHEAD + headSize + OPENING_BYTES;
  }

  private int restAt() {
    return secondAt() + lowBytes + SECOND_CLOSING_BYTES + OPENING_BYTES;
  }

  private int restClosingAt() {
    return restAt() + restCount * lowBytes;
  }

  private long secondOpening() {
    return opening(lowBytes, SECOND_CLOSING_BYTES);
  }

  private long restOpening() {
    return opening((long) restCount * lowBytes, REST_CLOSING_BYTES) | 1;
  }

  /** One command. Offset code 1 and a set bit name the third repeated offset, which starts as 8. */
  private long secondClosing() {
    return 1 | commands(1, 0b11) << 8;
  }

  private long restClosing() {
    return (0x80 + (restCount >> 8)) | (restCount & 0xFF) << 8 | commands(0, 0b1) << 16;
  }

  /** The header of a compressed block (3 bytes), then that of its raw literals (3 bytes). */
  private static long opening(long literalBytes, int closingBytes) {
    return (3 + literalBytes + closingBytes) << 3 | 0b100 | (literalBytes << 4 | 0b1100) << 24;
  }

  /** "One code each", the codes of literal length, offset and match length, and the bit stream. */
  private long commands(long offsetCode, long bitStream) {
    long matchCode = (long) MAX_LOW_BYTES - lowBytes;
    return 0x54 | lowBytes << 8 | offsetCode << 16 | matchCode << 24 | bitStream << 32;
  }

  private static long read(byte[] bytes, int at, int length) {
    return LittleEndian.getLong(bytes, at) & mask(length);
  }

  private static long mask(int bytes) {
    return ~(-1L << bytes * Byte.SIZE);
  }
}
