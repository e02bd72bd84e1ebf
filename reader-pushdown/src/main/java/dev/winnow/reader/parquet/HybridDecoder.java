package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Arrays;
import java.util.Objects;

/**
 * Parquet's hybrid of run lengths and bit packing. It skips from run to run, and finds a packed
 * value by its position, so it decodes only what is asked for.
 */
final class HybridDecoder {
  private static final int REPEATED = -1;

  private byte[] bytes = new byte[0];
  private int start;
  private int end;
  private int width;
  private int nextHeader;
  private int runStart;
  private int runEnd;

  /** Where the current run's packed values start, or {@link #REPEATED}. */
  private int packedAt;

  private int repeatedValue;

  void reset(byte[] bytes, int start, int end, int width) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.width = Objects.checkIndex(width, Integer.SIZE + 1);
    rewind();
  }

  /** Whether one run repeats the value from the start to the count. */
  boolean isAll(int value, int count) {
    seek(0);
    return packedAt == REPEATED && repeatedValue == value && runEnd >= count;
  }

  /** Throws if there are fewer values, without decoding any. */
  void requireAtLeast(int count) {
    seek(count - 1);
  }

  void decode(int first, int count, int[] out, int outStart) {
    for (int done = 0; done < count; ) {
      seek(first + done);
      int length = Math.min(count - done, runEnd - first - done);
      if (packedAt == REPEATED) {
        Arrays.fill(out, outStart + done, outStart + done + length, repeatedValue);
      } else {
        unpack(first + done - runStart, length, out, outStart + done);
      }
      done += length;
    }
  }

  /** Sets a bit for each 1 among the first values, which have a width of one. */
  void decodeBits(int count, long[] words) {
    for (int done = 0; done < count; ) {
      seek(done);
      // Whatever the offset, a load holds 56 bits.
      int length = Math.min(Math.min(count, runEnd) - done, Math.min(56, Long.SIZE - (done & 63)));
      int index = done - runStart;
      long bits =
          packedAt == REPEATED
              ? -repeatedValue
              : LittleEndian.getLong(bytes, packedAt + (index >>> 3)) >>> (index & 7);
      words[done >>> 6] |= (bits & ~(-1L << length)) << done;
      done += length;
    }
  }

  void gather(Picks picks, int[] out, int outStart) {
    int[] positions = picks.positions();
    int shift = outStart - picks.from();
    for (int i = picks.from(); i < picks.to(); i++) {
      int index = positions[i] - picks.base();
      if (index >= runEnd || index < runStart) {
        seek(index);
      }
      out[i + shift] = packedAt == REPEATED ? repeatedValue : packed(index - runStart);
    }
  }

  private int packed(int index) {
    long bit = (long) index * width;
    long word = LittleEndian.getLong(bytes, packedAt + (int) (bit >>> 3));
    return (int) ((word >>> (bit & 7)) & ~(-1L << width));
  }

  /** Eight values start on a byte, and one load gives as many of them as a word holds. */
  private void unpack(int first, int count, int[] out, int outStart) {
    int head = Math.min(count, -first & 7);
    int groups = (count - head) / 8;
    for (int i = 0; i < head; i++) {
      out[outStart + i] = packed(first + i);
    }
    int from = packedAt + (first + head) / 8 * width;
    if (width <= Short.SIZE) {
      unpackByFours(bytes, from, width, groups, out, outStart + head);
    } else if (width <= 28) {
      unpackByTwos(bytes, from, width, groups, out, outStart + head);
    } else {
      groups = 0;
    }
    for (int i = head + 8 * groups; i < count; i++) {
      out[outStart + i] = packed(first + i);
    }
  }

  private static void unpackByFours(
      byte[] bytes, int start, int width, int groups, int[] out, int outStart) {
    int mask = (1 << width) - 1;
    for (int i = 0, at = outStart; i < 2 * groups; i++, at += 4) {
      long bit = 4L * i * width;
      long word = LittleEndian.getLong(bytes, start + (int) (bit >>> 3)) >>> (bit & 7);
      out[at] = (int) word & mask;
      out[at + 1] = (int) (word >>> width) & mask;
      out[at + 2] = (int) (word >>> 2 * width) & mask;
      out[at + 3] = (int) (word >>> 3 * width) & mask;
    }
  }

  private static void unpackByTwos(
      byte[] bytes, int start, int width, int groups, int[] out, int outStart) {
    int mask = (1 << width) - 1;
    for (int i = 0, at = outStart; i < 4 * groups; i++, at += 2) {
      long bit = 2L * i * width;
      long word = LittleEndian.getLong(bytes, start + (int) (bit >>> 3)) >>> (bit & 7);
      out[at] = (int) word & mask;
      out[at + 1] = (int) (word >>> width) & mask;
    }
  }

  private void rewind() {
    nextHeader = start;
    runStart = 0;
    runEnd = 0;
  }

  private void seek(int index) {
    if (index < runStart) {
      rewind();
    }
    while (index >= runEnd) {
      nextRun();
    }
  }

  private void nextRun() {
    int at = nextHeader;
    Objects.checkIndex(at, end);
    long header = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[at++];
      header |= (next & 0x7FL) << shift;
      if (next >= 0) {
        break;
      }
    }
    long length = (header & 0xFFFF_FFFFL) >>> 1;
    if ((header & 1) == 0) {
      packedAt = REPEATED;
      repeatedValue = (int) (LittleEndian.getInt(bytes, at) & ~(-1L << width));
      nextHeader = at + (width + 7) / 8;
    } else {
      // Some writers leave out the padding of the last run.
      packedAt = at;
      nextHeader = (int) Math.min(end, at + length * width);
      length = width == 0 ? 8 * length : 8L * Math.max(0, nextHeader - at) / width;
    }
    runStart = runEnd;
    runEnd = (int) Math.min(Integer.MAX_VALUE, runEnd + length);
  }
}
