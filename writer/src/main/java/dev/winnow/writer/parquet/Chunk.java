package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.PageEntry;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageEncodingStats;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;

/** The written pages of one leaf, and their description in Parquet's terms. */
record Chunk(Leaf leaf, long offset, List<PageEntry> pages, ChunkStatistics statistics) {
  long storedSize() {
    return pages.stream().mapToLong(page -> (long) page.headerSize() + page.storedSize()).sum();
  }

  long size() {
    return pages.stream().mapToLong(page -> (long) page.headerSize() + page.size()).sum();
  }

  ColumnMetaData metadata(Codec codec) {
    PageEntry first = pages.get(0);
    boolean hasDictionary = first.rowCount() == 0;
    List<PageEntry> dataPages = pages.subList(hasDictionary ? 1 : 0, pages.size());
    Encoding encoding = hasDictionary ? Encoding.RLE_DICTIONARY : Encoding.PLAIN;
    ColumnMetaData metadata =
        new ColumnMetaData(
            leaf.element().getType(),
            new ArrayList<>(List.of(Encoding.RLE, Encoding.PLAIN)),
            leaf.names(),
            CompressionCodec.valueOf(codec.name()),
            dataPages.stream().mapToLong(PageEntry::valueCount).sum(),
            size(),
            storedSize(),
            offset);
    if (hasDictionary) {
      metadata.addToEncodings(encoding);
      metadata.setDictionary_page_offset(offset);
      metadata.setData_page_offset(offset + first.headerSize() + first.storedSize());
      metadata.addToEncoding_stats(
          new PageEncodingStats(PageType.DICTIONARY_PAGE, Encoding.PLAIN, 1));
    }
    metadata.addToEncoding_stats(
        new PageEncodingStats(PageType.DATA_PAGE, encoding, dataPages.size()));
    return metadata.setStatistics(statistics.forFooter());
  }

  OffsetIndex offsetIndex() {
    List<PageLocation> locations = new ArrayList<>();
    long position = offset;
    long row = 0;
    for (PageEntry page : pages) {
      int length = page.headerSize() + page.storedSize();
      if (page.rowCount() > 0) {
        locations.add(new PageLocation(position, length, row));
      }
      position += length;
      row += page.rowCount();
    }
    return new OffsetIndex(locations);
  }
}
