package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import java.util.Arrays;
import java.util.Objects;

/**
 * Numbers for the cache, in little room if neighbours are close, and any one at hand. Each block
 * keeps its least value, and the distances from it in as few bytes as its greatest needs.
 */
final class PackedLongs {
  private static final int BLOCK = 64;
  private static final int OVERHEAD = 96;

  private final int size;
  private final long[] bases;

  /** Where each block starts, and where the last would end if it were full. */
  private final int[] starts;

  /** Read and written a word at a time, so it has a word to spare. */
  private final byte[] distances;

  private PackedLongs(int size, long[] bases, int[] starts, byte[] distances) {
    this.size = size;
    this.bases = bases;
    this.starts = starts;
    this.distances = distances;
  }

  int size() {
    return size;
  }

  long get(int index) {
    int block = Objects.checkIndex(index, size) / BLOCK;
    int width = (starts[block + 1] - starts[block]) / BLOCK;
    long word = LittleEndian.getLong(distances, starts[block] + index % BLOCK * width);
    return bases[block] + (width == Long.BYTES ? word : word & ((1L << (Byte.SIZE * width)) - 1));
  }

  long retainedBytes() {
    return OVERHEAD + distances.length + (long) (Long.BYTES + Integer.BYTES) * bases.length;
  }

  /** Takes exactly as many values as it was made for. */
  static final class Builder {
    private final int size;
    private final long[] bases;
    private final int[] starts;
    private final long[] pending;
    private byte[] distances;
    private int count;
    private int end;

    Builder(int size) {
      this.size = size;
      bases = new long[(size + BLOCK - 1) / BLOCK];
      starts = new int[bases.length + 1];
      pending = new long[Math.min(size, BLOCK)];
      distances = new byte[size + Long.BYTES];
    }

    void add(long value) {
      pending[count++ % BLOCK] = value;
      if (count % BLOCK == 0 || count == size) {
        pack((count - 1) / BLOCK, (count - 1) % BLOCK + 1);
      }
    }

    private void pack(int block, int values) {
      long least = pending[0];
      long greatest = least;
      for (int i = 1; i < values; i++) {
        least = Math.min(least, pending[i]);
        greatest = Math.max(greatest, pending[i]);
      }
      int width = Long.BYTES - Long.numberOfLeadingZeros(greatest - least) / Byte.SIZE;
      int start = starts[block];
      end = start + values * width;
      if (end + Long.BYTES > distances.length) {
        distances = Arrays.copyOf(distances, Math.max(end + Long.BYTES, 2 * distances.length));
      }
      // Each word's spare bytes are overwritten by the next.
      for (int i = 0; i < values; i++) {
        LittleEndian.putLong(distances, start + i * width, pending[i] - least);
      }
      bases[block] = least;
      starts[block + 1] = start + BLOCK * width;
    }

    PackedLongs build() {
      return new PackedLongs(size, bases, starts, Arrays.copyOf(distances, end + Long.BYTES));
    }
  }
}
