package dev.winnow.format.index.encoding;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.PartBuilder;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * Ascending positions below a limit, stored in the shorter of two forms. A list as long as one bit
 * a position is those bits. Any other is varints: the step from the position before, or a zero and
 * then how many steps of one follow. That is two or three bytes a row for a rare value, where a
 * Roaring bitmap would take five.
 */
public final class Postings {
  /** The fewest steps of one for which a run is shorter than the steps themselves. */
  private static final int MIN_RUN = 3;

  private final byte[] bytes;
  private final int start;
  private final int end;
  private final int limit;

  public Postings(byte[] bytes, int start, int end, int limit) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.limit = limit;
  }

  public static Postings of(ListBlocks.Cursor lists, int code) {
    return new Postings(lists.bytes(code), lists.start(code), lists.end(code), lists.limit());
  }

  /** One bit for each position that is in the list of any of the codes. */
  public static long[] union(ListBlocks.Cursor lists, BitSet codes) {
    long[] words = words(lists.limit());
    codes.stream().forEach(code -> of(lists, code).addTo(words));
    return words;
  }

  /**
   * Writes a list for each code, from the first {@code count} pairs of a code and a position.
   *
   * @param positions in ascending order; null stands for 0, 1, 2 and so on
   */
  public static void writeAll(
      int[] codes,
      int @Nullable [] positions,
      int count,
      int codeCount,
      int limit,
      PartBuilder part) {
    int[] ends = new int[codeCount + 1];
    for (int i = 0; i < count; i++) {
      ends[codes[i] + 1]++;
    }
    for (int code = 1; code < codeCount; code++) {
      ends[code] += ends[code - 1];
    }
    int[] grouped = new int[count];
    for (int i = 0; i < count; i++) {
      grouped[ends[codes[i]]++] = positions == null ? i : positions[i];
    }
    ListBlocks.Writer lists = new ListBlocks.Writer(part);
    for (int code = 0; code < codeCount; code++) {
      int first = code == 0 ? 0 : ends[code - 1];
      write(grouped, first, ends[code], limit, lists.sink());
      lists.endList(ends[code] - first);
    }
    lists.finish(part.head());
  }

  public static void write(int[] positions, int first, int end, int limit, ByteSink sink) {
    int start = sink.size();
    int previous = -1;
    for (int i = first; i < end && sink.size() - start < bitBytes(limit); i++) {
      if (i + MIN_RUN <= end && positions[i + MIN_RUN - 1] == previous + MIN_RUN) {
        int run = MIN_RUN;
        while (i + run < end && positions[i + run] == previous + run + 1) {
          run++;
        }
        sink.writeVarint(0);
        sink.writeVarint(run);
        i += run - 1;
      } else {
        sink.writeVarint(positions[i] - previous);
      }
      previous = positions[i];
    }
    if (sink.size() - start >= bitBytes(limit)) {
      byte[] bits = new byte[bitBytes(limit)];
      for (int i = first; i < end; i++) {
        bits[positions[i] >>> 3] |= (byte) (1 << (positions[i] & 7));
      }
      sink.truncate(start);
      sink.write(bits, 0, bits.length);
    }
  }

  private static int bitBytes(int limit) {
    return (limit + 7) >>> 3;
  }

  /** An array with one bit for each position below the limit. */
  private static long[] words(int limit) {
    return new long[(limit + 63) >>> 6];
  }

  public RoaringBitmap toBitmap() {
    // From one position in 16, Roaring keeps bits too.
    if (end - start > limit >>> 4) {
      long[] words = words(limit);
      addTo(words);
      return BitSetUtil.bitmapOf(words);
    }
    RoaringBitmapWriter<RoaringBitmap> writer =
        RoaringBitmapWriter.writer().optimiseForArrays().runCompress(false).get();
    walk(
        (first, count) -> {
          if (count == 1) {
            writer.add(first);
          } else {
            writer.add(first, (long) first + count);
          }
        });
    RoaringBitmap positions = writer.get();
    positions.trim();
    return positions;
  }

  /** Sets the bit of each position. */
  private void addTo(long[] words) {
    if (end - start == bitBytes(limit)) {
      for (int i = 0; i < end - start; i++) {
        words[i >>> 3] |= (bytes[start + i] & 0xffL) << (i << 3);
      }
      return;
    }
    walk(
        (first, count) -> {
          for (int position = first; position < first + count; position++) {
            words[position >>> 6] |= 1L << position;
          }
        });
  }

  /** How many of the positions have their bit set. */
  public int countIn(long[] words) {
    int[] found = {0};
    if (end - start == bitBytes(limit)) {
      for (int i = 0; i < end - start; i++) {
        found[0] += Long.bitCount(words[i >>> 3] >>> (i << 3) & bytes[start + i] & 0xff);
      }
      return found[0];
    }
    walk(
        (first, count) -> {
          for (int position = first; position < first + count; position++) {
            found[0] += (int) (words[position >>> 6] >>> position & 1);
          }
        });
    return found[0];
  }

  private interface RunConsumer {
    void accept(int first, int count);
  }

  private void walk(RunConsumer runs) {
    ByteSource source = new ByteSource(bytes, start);
    int previous = -1;
    while (source.position() < end) {
      int step = source.readCount();
      int count = step == 0 ? source.readCount() : 1;
      int first = previous + Math.max(step, 1);
      runs.accept(Objects.checkFromIndexSize(first, count, limit), count);
      previous = first + count - 1;
    }
  }
}
