package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.Codec;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.jspecify.annotations.Nullable;

/** Finds the pages of a column chunk that another engine wrote, from header to header. */
final class PageWalker {
  private final FileInput input;
  private final FileField leaf;
  private final Footer.Chunk chunk;
  private final Codec codec;
  private final PageFetcher fetcher;
  private final PageLevels levels;
  private final Headers headers = new Headers();
  private @Nullable Page dictionary;
  private long position;

  PageWalker(FileInput input, FileField leaf, Footer.Chunk chunk, Codec codec) {
    this.input = input;
    this.leaf = leaf;
    this.chunk = chunk;
    this.codec = codec;
    this.fetcher = new PageFetcher(input);
    this.levels = new PageLevels(leaf);
    this.position = chunk.offset();
  }

  void addPages(int firstRow, List<Page> pages) throws IOException {
    int row = firstRow;
    long values = 0;
    while (values < chunk.valueCount()) {
      PageHeader header = Thrift.read(new PageHeader(), headers, input.file().size());
      Page page = dataPage(header);
      position += header.getCompressed_page_size();
      if (page != null && page.valueCount() > 0) {
        values += page.valueCount();
        input.check(values <= chunk.valueCount(), "a column has more values than its footer says");
        page = withRows(page, header, row);
        input.check(page.firstRow() >= firstRow, "a column starts in the middle of a row");
        page.check(input, leaf);
        row = page.endRow();
        pages.add(page);
      }
    }
    input.check(row - firstRow == chunk.rowCount(), "a column's rows are not those of its footer");
  }

  private @Nullable Page dataPage(PageHeader header) {
    int storedSize = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    input.check(
        storedSize >= 0
            && storedSize <= Math.min(chunk.storedSize(), input.file().size() - position)
            && size >= 0
            && size <= chunk.size(),
        "a page is larger than its column");
    if (header.isSetDictionary_page_header()) {
      int count = header.getDictionary_page_header().getNum_values();
      input.check(count >= 0 && count <= size, "a dictionary has more values than bytes");
      dictionary = count == 0 ? null : page(header, count, form(codec, Encoding.PLAIN, null));
    } else if (header.isSetData_page_header()) {
      DataPageHeader v1 = header.getData_page_header();
      if ((leaf.definition() > 0 && v1.getDefinition_level_encoding() != Encoding.RLE)
          || (leaf.repetition() > 0 && v1.getRepetition_level_encoding() != Encoding.RLE)) {
        throw input.unsupported("its levels have the deprecated BIT_PACKED encoding; rewrite it");
      }
      return page(header, v1.getNum_values(), form(codec, v1.getEncoding(), null));
    } else if (header.isSetData_page_header_v2()) {
      DataPageHeaderV2 v2 = header.getData_page_header_v2();
      Page.LevelSizes sizes =
          new Page.LevelSizes(
              v2.getRepetition_levels_byte_length(), v2.getDefinition_levels_byte_length());
      Codec pageCodec = v2.isIs_compressed() ? codec : Codec.UNCOMPRESSED;
      input.check(
          sizes.repetition() >= 0
              && sizes.definition() >= 0
              && (long) sizes.repetition() + sizes.definition() <= Math.min(storedSize, size),
          "a page is smaller than its levels");
      return page(header, v2.getNum_values(), form(pageCodec, v2.getEncoding(), sizes));
    }
    return null;
  }

  /** A page of nulls may claim codes though its chunk has no dictionary, or an empty one. */
  private Page.Form form(Codec pageCodec, Encoding encoding, Page.@Nullable LevelSizes sizes) {
    if (encoding != Encoding.PLAIN_DICTIONARY && encoding != Encoding.RLE_DICTIONARY) {
      return new Page.Form(pageCodec, encoding, null, sizes);
    }
    return new Page.Form(pageCodec, Encoding.RLE_DICTIONARY, dictionary, sizes);
  }

  private Page page(PageHeader header, int valueCount, Page.Form form) {
    return new Page(
        position,
        0,
        header.getCompressed_page_size(),
        header.getUncompressed_page_size(),
        header.isSetCrc() ? Integer.toUnsignedLong(header.getCrc()) : Page.NO_CHECKSUM,
        0,
        0,
        valueCount,
        form);
  }

  /** Only its repetition levels tell the rows of a V1 page in a list. */
  private Page withRows(Page page, PageHeader header, int nextRow) throws IOException {
    if (leaf.repetition() == 0) {
      return page.withRows(nextRow, nextRow + page.valueCount());
    }
    if (header.isSetData_page_header_v2()) {
      return page.withRows(nextRow, nextRow + header.getData_page_header_v2().getNum_rows());
    }
    levels.load(page, fetcher.fetch(page));
    int firstRow = levels.continuesRow() ? nextRow - 1 : nextRow;
    return page.withRows(firstRow, firstRow + levels.rowCount());
  }

  /** The file from the current position on, buffered because Thrift reads byte by byte. */
  private final class Headers extends InputStream {
    private byte[] buffer = new byte[0];
    private long bufferStart;

    @Override
    public int read() {
      if (position < bufferStart || position >= bufferStart + buffer.length) {
        long rest = input.file().size() - position;
        input.check(position >= 0 && rest > 0, "a column runs past the end of the file");
        buffer = input.read(position, (int) Math.min(rest, input.worthwhileGap() / 8));
        bufferStart = position;
      }
      return Byte.toUnsignedInt(buffer[(int) (position++ - bufferStart)]);
    }
  }
}
