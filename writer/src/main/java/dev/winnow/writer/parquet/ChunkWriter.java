package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.PageEntry;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** Writes the pages of one leaf: its dictionary if it has one, then a page for each granule. */
final class ChunkWriter {
  /** A granule that is larger is cut into several pages. */
  private static final int PAGE_BYTES = 1 << 20;

  private final Leaf leaf;
  private final Shredder shredder;
  private final ChunkStatistics statistics;
  private final PageWriter pageWriter;
  private final PageBuffer body = new PageBuffer();
  private final List<PageEntry> pages = new ArrayList<>();
  private int[] codes = new int[0];

  private ChunkWriter(Leaf leaf, DataFileOptions options, FileOutput out) {
    this.leaf = leaf;
    this.shredder = new Shredder(leaf);
    this.statistics = new ChunkStatistics(leaf);
    this.pageWriter = new PageWriter(leaf, options.codec(), out);
  }

  static Chunk write(Leaf leaf, int rowCount, DataFileOptions options, FileOutput out)
      throws IOException {
    long offset = out.position();
    ChunkWriter writer = new ChunkWriter(leaf, options, out);
    if (leaf.values() instanceof DictionaryVector coded) {
      writer.writeDictionary(coded.dictionary());
    }
    for (int row = 0; row < rowCount; ) {
      int granuleRest = options.granuleRows() - row % options.granuleRows();
      row += writer.writePage(row, Math.min(granuleRest, rowCount - row));
    }
    return new Chunk(leaf, offset, writer.pages, writer.statistics);
  }

  private void writeDictionary(Vector dictionary) throws IOException {
    int size = dictionary.size();
    PlainEncoder.encode(leaf, dictionary, IntStream.range(0, size).toArray(), size, body);
    PageHeader header =
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(new DictionaryPageHeader(size, Encoding.PLAIN));
    pages.add(pageWriter.write(header, body, size, 0, size));
  }

  /** Returns how many rows the page took. */
  private int writePage(int firstRow, int maxRows) throws IOException {
    int rows = maxRows;
    while (rows > 1 && shredder.estimateBytes(firstRow, firstRow + rows) > PAGE_BYTES) {
      rows /= 2;
    }
    shredder.shred(firstRow, firstRow + rows);
    body.clear();
    shredder.encodeLevels(body);
    Encoding encoding = encodeValues(shredder.positions(), shredder.valueCount());
    int entries = shredder.entryCount();
    PageHeader header =
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(new DataPageHeader(entries, encoding, Encoding.RLE, Encoding.RLE));
    int plainCount = encoding == Encoding.PLAIN ? shredder.valueCount() : 0;
    pages.add(pageWriter.write(header, body, plainCount, rows, entries));
    return rows;
  }

  private Encoding encodeValues(int[] positions, int count) {
    int nullCount = shredder.entryCount() - count;
    if (!(leaf.values() instanceof DictionaryVector coded)) {
      PlainEncoder.encode(leaf, leaf.values(), positions, count, body);
      statistics.addPage(leaf.values(), positions, count, nullCount);
      return Encoding.PLAIN;
    }
    if (codes.length < count) {
      codes = new int[positions.length];
    }
    int[] allCodes = coded.codes();
    int least = Integer.MAX_VALUE;
    int greatest = 0;
    for (int i = 0; i < count; i++) {
      int code = allCodes[positions[i]];
      codes[i] = code;
      least = Math.min(least, code);
      greatest = Math.max(greatest, code);
    }
    // Some readers mishandle a width of zero.
    int width = HybridEncoder.width(Math.max(1, greatest));
    body.add(width, 1);
    HybridEncoder.encode(codes, count, width, body);
    if (count == 0 || statistics.isNan(coded.dictionary(), greatest)) {
      statistics.addPage(coded.dictionary(), codes, count, nullCount);
    } else {
      statistics.addPage(coded.dictionary(), new int[] {least, greatest}, 2, nullCount);
    }
    return Encoding.RLE_DICTIONARY;
  }
}
