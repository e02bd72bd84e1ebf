package dev.winnow.format.index.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.BitSink;
import dev.winnow.format.index.encoding.BitSource;
import dev.winnow.format.key.Keys;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.sidecar.PartBuilder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/**
 * Maps a primary key to its position in one file. It is a hash table that keeps a few bits of each
 * key's hash in place of the key, so it is also the file's Bloom filter, and a position that it
 * gives must be confirmed in the data.
 */
public record KeyIndex(List<Term.Column> columns) implements Serializable {
  private static final int ROWS_A_BLOCK = 1024;
  private static final int LISTS_A_BLOCK = 64;

  /** With 16 entries in a list, one absent key in 256 gets a position. */
  private static final int TAG_BITS = 12;

  /** A block's entries, and where each of its lists starts among them. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Block(int[] starts, byte[] bytes, int firstByte) {
    static Block read(byte[] bytes) {
      ByteSource source = new ByteSource(bytes, 0);
      int[] starts = new int[LISTS_A_BLOCK + 1];
      for (int list = 0; list < LISTS_A_BLOCK; list++) {
        starts[list + 1] = starts[list] + source.readCount();
      }
      return new Block(starts, bytes, source.position());
    }

    long retainedBytes() {
      return bytes.length + (long) Integer.BYTES * starts.length;
    }
  }

  /** The name of its part in a sidecar. */
  public String partKey() {
    return columns.stream().map(Term::key).collect(Collectors.joining(",", "key()", ""));
  }

  /** The index of a file with these keys, in the order of its rows. */
  public static PartBuilder build(Keys keys) {
    long[] hashes = keys.hashes();
    int listCount = listCount(hashes.length);
    int[] next = new int[listCount + 1];
    for (long hash : hashes) {
      next[list(hash, listCount) + 1]++;
    }
    for (int list = 0; list < listCount; list++) {
      next[list + 1] += next[list];
    }
    long[] entries = new long[hashes.length];
    for (int row = 0; row < hashes.length; row++) {
      entries[next[list(hashes[row], listCount)]++] = (long) row << TAG_BITS | tag(hashes[row]);
    }
    PartBuilder part = new PartBuilder();
    ByteSink block = new ByteSink();
    int positionBits = positionBits(hashes.length);
    for (int list = 0, entry = 0; list < listCount; part.addBlock(block)) {
      int end = entry;
      for (int last = list + LISTS_A_BLOCK; list < last; end = next[list++]) {
        block.writeVarint(next[list] - end);
      }
      BitSink bits = new BitSink(block);
      for (; entry < end; entry++) {
        bits.write(tag(entries[entry]), TAG_BITS);
        bits.write(entries[entry] >>> TAG_BITS, positionBits);
      }
      bits.align();
    }
    return part;
  }

  /**
   * The rows that may hold a key with one of these hashes.
   *
   * @param hashes best sorted, so that each block is fetched once
   */
  public static RoaringBitmap rows(Part part, int rowCount, long[] hashes) {
    int listCount = listCount(rowCount);
    int positionBits = positionBits(rowCount);
    RoaringBitmap rows = new RoaringBitmap();
    part.expect(
        () -> Arrays.stream(hashes).mapToInt(hash -> list(hash, listCount) / LISTS_A_BLOCK));
    Block block = null;
    int blockNumber = -1;
    for (long hash : hashes) {
      int list = list(hash, listCount);
      if (block == null || blockNumber != list / LISTS_A_BLOCK) {
        blockNumber = list / LISTS_A_BLOCK;
        block = part.block(blockNumber, Block::read, Block::retainedBytes);
      }
      int start = block.starts()[list % LISTS_A_BLOCK];
      BitSource bits = new BitSource(block.bytes(), block.firstByte());
      bits.skip((long) start * (TAG_BITS + positionBits));
      for (int left = block.starts()[list % LISTS_A_BLOCK + 1] - start; left > 0; left--) {
        if (bits.read(TAG_BITS) == tag(hash)) {
          rows.add(Objects.checkIndex((int) bits.read(positionBits), rowCount));
        } else {
          bits.skip(positionBits);
        }
      }
    }
    return rows;
  }

  private static int listCount(int rowCount) {
    return ((rowCount - 1) / ROWS_A_BLOCK + 1) * LISTS_A_BLOCK;
  }

  private static int positionBits(int rowCount) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(rowCount);
  }

  private static int list(long hash, int listCount) {
    return (int) ((hash >>> Integer.SIZE) * listCount >>> Integer.SIZE);
  }

  private static int tag(long hash) {
    return (int) hash & (1 << TAG_BITS) - 1;
  }
}
