package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroInput;
import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.avro.RowFileHeader;
import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Fetched;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.reader.query.ReadAhead;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Fetches, checks and expands the blocks of one row file, which is opened on first use. */
final class BlockReader {
  private static final int MAX_REQUEST = 4 << 20;

  private record HeaderKey(String location, StoredFile dataFile) {}

  private final Storage storage;
  private final String location;
  private final StoredFile dataFile;
  private final BitSet expanded = new BitSet(0);
  private @Nullable RowFileHeader header;
  private @Nullable RandomInput input;
  private Fetched ahead = Fetched.NOTHING;
  private byte[] fetched = new byte[0];
  private long fetchedStart;
  private long fetchedEnd;
  private byte[] rows = new byte[0];
  private long bytesRead;
  private long rowsExpanded;

  BlockReader(Storage storage, String location, StoredFile dataFile) {
    this.storage = storage;
    this.location = location;
    this.dataFile = dataFile;
  }

  RowFileHeader header() {
    if (header == null) {
      header =
          SharedCache.get(
              new HeaderKey(location, dataFile),
              () -> RowFileHeader.read(input(), location, dataFile),
              read -> read.blocks().retainedBytes());
    }
    return header;
  }

  /**
   * The rows of one block, which last until the next call.
   *
   * @param wanted ascending blocks, of which those after the index will be asked for next
   */
  AvroInput expand(int[] wanted, int index) {
    BlockTable blocks = header().blocks();
    int block = wanted[index];
    if (blocks.offset(block) < fetchedStart || blocks.offset(block + 1) > fetchedEnd) {
      fetch(blocks, wanted, index);
    }
    int start = (int) (blocks.offset(block) - fetchedStart);
    int length =
        (int) (blocks.offset(block + 1) - blocks.offset(block)) - RowFileHeader.MARKER_BYTES;
    if (BlockTable.checksumOf(fetched, start, length) != blocks.checksum(block)) {
      throw new DamagedFileException(
          location, "the block at byte " + blocks.offset(block) + " fails its checksum");
    }
    AvroInput frame = new AvroInput(fetched, start);
    int rowCount = frame.readLength();
    int storedSize = frame.readLength();
    int size = blocks.expandedSize(block);
    rows = rows.length < size ? new byte[size] : rows;
    try {
      header().codec().decompress(fetched, frame.position(), storedSize, rows, size);
    } catch (IOException e) {
      throw new DamagedFileException(location, "a block cannot be expanded", e);
    }
    rowsExpanded += expanded.get(block) ? 0 : rowCount;
    expanded.set(block);
    return new AvroInput(rows, 0);
  }

  ReadAhead planAhead(RoaringBitmap wanted, int firstRow, long limit) {
    BlockTable blocks = header().blocks();
    List<ByteRange> ranges = new ArrayList<>();
    long bytes = 0;
    long row = firstRow;
    while (row >= 0 && bytes < limit) {
      int block = blocks.blockOf((int) row);
      ByteRange range = new ByteRange(blocks.offset(block), blocks.offset(block + 1));
      bytes +=
          ReadAhead.cost(
              ranges.isEmpty() ? range.start() : ranges.get(ranges.size() - 1).end(), range);
      ranges.add(range);
      row = wanted.nextValue(blocks.firstRow(block + 1));
    }
    int endRow = row < 0 ? Integer.MAX_VALUE : (int) row;
    if (ranges.stream().allMatch(range -> ahead.find(range.start(), range.end()) != null)) {
      return new ReadAhead(0, endRow, () -> {});
    }
    return new ReadAhead(
        bytes,
        endRow,
        () -> {
          ahead = Fetched.read(input(), ranges);
          bytesRead += ahead.size();
        });
  }

  /** Takes the next blocks along in the same request, while they lie near each other. */
  private void fetch(BlockTable blocks, int[] wanted, int index) {
    long start = blocks.offset(wanted[index]);
    long end = blocks.offset(wanted[index] + 1);
    byte[] early = ahead.copy(start, (int) (end - start));
    if (early != null) {
      fetched = early;
      fetchedStart = start;
      fetchedEnd = end;
      return;
    }
    for (int i = index + 1;
        i < wanted.length
            && blocks.offset(wanted[i]) - end <= input().worthwhileGap()
            && blocks.offset(wanted[i] + 1) - start <= MAX_REQUEST;
        i++) {
      end = blocks.offset(wanted[i] + 1);
    }
    int length = (int) (end - start);
    fetched = fetched.length < length ? new byte[length] : fetched;
    fetchedEnd = 0;
    input().read(start, fetched, 0, length);
    fetchedStart = start;
    fetchedEnd = end;
    bytesRead += length;
  }

  long bytesRead() {
    return bytesRead;
  }

  long rowsExpanded() {
    return rowsExpanded;
  }

  private RandomInput input() {
    if (input == null) {
      input = storage.open(location);
    }
    return input;
  }

  void close() {
    if (input != null) {
      input.close();
    }
  }
}
