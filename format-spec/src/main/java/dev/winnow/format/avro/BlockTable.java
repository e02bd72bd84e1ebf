package dev.winnow.format.avro;

import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.sidecar.ByteSource;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/** Where each block of a row file is, which rows it holds, and its checksum. */
public final class BlockTable {
  /** A block ends with the row that takes it to this size. A lookup expands one whole block. */
  public static final int BLOCK_BYTES = 8 << 10;

  private final int[] firstRows;
  private final long[] offsets;
  private final int[] expandedSizes;
  private final int[] checksums;

  /**
   * One block.
   *
   * @param length of all its bytes, from its row count to its sync marker
   * @param checksum of those bytes but the marker
   */
  public record Entry(int rows, int length, int expandedSize, int checksum) {}

  BlockTable(byte[] encoded, long firstOffset) {
    ByteSource source = new ByteSource(encoded, 0);
    int count = source.readCount();
    firstRows = new int[count + 1];
    offsets = new long[count + 1];
    expandedSizes = new int[count];
    checksums = new int[count];
    offsets[0] = firstOffset;
    for (int block = 0; block < count; block++) {
      firstRows[block + 1] = firstRows[block] + source.readCount();
      offsets[block + 1] = offsets[block] + source.readCount();
      expandedSizes[block] = source.readCount();
      checksums[block] = source.readInt();
    }
  }

  static byte[] encode(List<Entry> blocks) {
    ByteSink sink = new ByteSink();
    sink.writeVarint(blocks.size());
    for (Entry block : blocks) {
      sink.writeVarint(block.rows());
      sink.writeVarint(block.length());
      sink.writeVarint(block.expandedSize());
      sink.writeInt(block.checksum());
    }
    return sink.toByteArray();
  }

  public static int checksumOf(byte[] bytes, int start, int length) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes, start, length);
    return (int) checksum.getValue();
  }

  public int count() {
    return checksums.length;
  }

  public int blockOf(int row) {
    int found = Arrays.binarySearch(firstRows, row);
    return found >= 0 ? found : -found - 2;
  }

  /** For the block after the last, the file's row count. */
  public int firstRow(int block) {
    return firstRows[block];
  }

  /** For the block after the last, the file's size. */
  public long offset(int block) {
    return offsets[block];
  }

  public int expandedSize(int block) {
    return expandedSizes[block];
  }

  public int checksum(int block) {
    return checksums[block];
  }

  public long retainedBytes() {
    return (3L * Integer.BYTES + Long.BYTES) * count();
  }
}
