package dev.winnow.reader.parquet;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.PageEntry;
import dev.winnow.format.parquet.Seal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.Encoding;

/** The data pages of one column, through all row groups, in the order of their rows. */
final class PageTable {
  /** What a value takes in a vector and its levels, beyond its bytes in the page. */
  private static final int VALUE_OVERHEAD = 16;

  private record Key(StoredFile file, int leaf) {}

  private final PackedPages pages;
  private final int[] endRows;
  private final long decodedBytes;

  private PageTable(List<Page> pages) {
    this.pages = new PackedPages(pages);
    this.endRows = new int[pages.size()];
    long bytes = 0;
    for (int i = 0; i < endRows.length; i++) {
      endRows[i] = pages.get(i).endRow();
      bytes += decodedBytes(pages.get(i));
    }
    this.decodedBytes = bytes;
  }

  static PageTable of(FileInput input, FileField leaf, List<Footer.Chunk> chunks) {
    return SharedCache.get(
        new Key(input.file(), leaf.firstLeaf()),
        () -> input.decode(() -> load(input, leaf, chunks)),
        table -> table.pages.retainedBytes() + (long) Integer.BYTES * table.size());
  }

  /** Where the tables are stored, unless they are in the cache. */
  static Stream<ByteRange> missing(FileInput input, FileField leaf, List<Footer.Chunk> chunks) {
    return SharedCache.find(new Key(input.file(), leaf.firstLeaf())) != null
        ? Stream.empty()
        : chunks.stream()
            .flatMap(chunk -> Stream.ofNullable(chunk.pageTable()))
            .map(table -> new ByteRange(table.offset(), table.offset() + table.length()));
  }

  int size() {
    return endRows.length;
  }

  Page get(int index) {
    return pages.get(index, endRows[index]);
  }

  /** The first page, from the given one on, that holds some of the row. */
  int find(int row, int fromPage) {
    return firstAtLeast(endRows, fromPage, endRows.length, row + 1);
  }

  /** The position after the last of the rows, from the given one on, that lies in the page. */
  int endOfRows(int page, int[] rows, int from, int count) {
    int limit = (int) Math.min(count, (long) from + endRows[page] - rows[from]);
    return rows[limit - 1] < endRows[page] ? limit : firstAtLeast(rows, from, limit, endRows[page]);
  }

  /** How many leading rows, at least one, lie in pages that decode to no more than the budget. */
  int fit(int[] rows, int count, long budget) {
    if (decodedBytes <= budget) {
      return count;
    }
    long bytes = 0;
    int page = 0;
    int fitting = 0;
    while (fitting < count) {
      page = find(rows[fitting], page);
      bytes += decodedBytes(get(page));
      if (bytes > budget && fitting > 0) {
        break;
      }
      fitting = endOfRows(page, rows, fitting, count);
    }
    return fitting;
  }

  private static long decodedBytes(Page page) {
    return page.size() + (long) VALUE_OVERHEAD * page.valueCount();
  }

  /** Gallops, because the answer is mostly near the start. */
  private static int firstAtLeast(int[] ascending, int from, int to, int wanted) {
    int low = from;
    int high = from;
    for (long step = 1; high < to && ascending[high] < wanted; step *= 2) {
      low = high + 1;
      high = (int) Math.min(to, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (ascending[middle] < wanted) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static PageTable load(FileInput input, FileField leaf, List<Footer.Chunk> chunks)
      throws IOException {
    List<Page> pages = new ArrayList<>();
    int firstRow = 0;
    for (Footer.Chunk chunk : chunks) {
      Codec codec = codecOf(input, chunk);
      Seal.PageTableLocation location = chunk.pageTable();
      if (location != null) {
        addSealed(input, leaf, location, chunk.offset(), codec, pages);
      } else {
        new PageWalker(input, leaf, chunk, codec).addPages(firstRow, pages);
      }
      firstRow += chunk.rowCount();
    }
    return new PageTable(pages);
  }

  private static Codec codecOf(FileInput input, Footer.Chunk chunk) {
    return switch (chunk.codec()) {
      case BROTLI, LZO ->
          throw input.unsupported(
              "it is compressed with " + chunk.codec() + "; rewrite it with zstd or snappy");
      default -> Codec.valueOf(chunk.codec().name());
    };
  }

  private static void addSealed(
      FileInput input,
      FileField leaf,
      Seal.PageTableLocation location,
      long start,
      Codec codec,
      List<Page> pages) {
    input.check(location.length() <= input.file().size(), "a page table is larger than the file");
    byte[] bytes = input.readNearEnd(location.offset(), location.length());
    input.check(
        Seal.checksum(bytes, 0, bytes.length) == location.checksum(),
        "a page table fails its checksum");
    Page.Form form = new Page.Form(codec, Encoding.PLAIN, null, null);
    long offset = start;
    int row = 0;
    for (PageEntry entry : PageEntry.decode(bytes)) {
      Page page =
          new Page(
              offset,
              entry.headerSize(),
              entry.storedSize(),
              entry.size(),
              Integer.toUnsignedLong(entry.checksum()),
              row,
              row + entry.rowCount(),
              entry.valueCount(),
              form);
      page.check(input, leaf);
      if (entry.rowCount() == 0) {
        form = new Page.Form(codec, Encoding.RLE_DICTIONARY, page, null);
      } else {
        pages.add(page);
      }
      offset = page.end();
      row = page.endRow();
    }
  }
}
