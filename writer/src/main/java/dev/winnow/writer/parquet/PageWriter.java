package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.PageEntry;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.parquet.TrimmedFrame;
import dev.winnow.format.parquet.ZstdFrames;
import dev.winnow.format.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** Compresses the pages of one column, where that pays, and writes them with their headers. */
final class PageWriter {
  // A page stays raw or trimmed unless it shrinks to this share. Expanding a number takes about
  // ten times as long as reading it raw; a string loses more bytes for the same time.
  private static final double WORTHWHILE_FOR_NUMBERS = 0.5;
  private static final double WORTHWHILE_FOR_TEXT = 0.75;

  private static final int LEAST_COMPRESSED_BYTES = 128;
  private static final int LONGEST_PAUSE = 32;

  private final Leaf leaf;
  private final Codec codec;
  private final FileOutput out;
  private final PageBuffer stored = new PageBuffer();
  private final ByteArrayOutputStream headerBytes = new ByteArrayOutputStream();
  private int pause;
  private int pagesUntilTrial;

  PageWriter(Leaf leaf, Codec codec, FileOutput out) {
    this.leaf = leaf;
    this.codec = codec;
    this.out = out;
  }

  /**
   * Fills in the header's sizes and checksum.
   *
   * @param plainCount the PLAIN values with which the body ends
   */
  PageEntry write(PageHeader header, PageBuffer body, int plainCount, int rowCount, int valueCount)
      throws IOException {
    int storedSize = store(body, plainCount);
    header.setUncompressed_page_size(body.size()).setCompressed_page_size(storedSize);
    header.setCrc(Seal.checksum(stored.bytes(), 0, storedSize));
    headerBytes.reset();
    Util.writePageHeader(header, headerBytes);
    byte[] head = headerBytes.toByteArray();
    CRC32 whole = new CRC32();
    whole.update(head);
    whole.update(stored.bytes(), 0, storedSize);
    out.write(head);
    out.write(stored.bytes(), storedSize);
    return new PageEntry(
        head.length, storedSize, body.size(), rowCount, valueCount, (int) whole.getValue());
  }

  private int store(PageBuffer body, int plainCount) throws IOException {
    int size = body.size();
    boolean isText = plainCount > 0 && ValueKind.of(leaf.type()) == ValueKind.BYTES;
    stored.clear();
    stored.extend(Codec.maxCompressedSize(size));
    if (codec != Codec.ZSTD || size > ZstdFrames.RAW_LIMIT) {
      return codec.compress(body.bytes(), size, isText, stored.bytes());
    }
    TrimmedFrame trimmed =
        leaf.width() == Long.BYTES ? TrimmedFrame.plan(body.bytes(), size, plainCount) : null;
    int quickSize = trimmed == null ? size : trimmed.length();
    // After each trial that fails, twice as many pages go by untried.
    if (size >= LEAST_COMPRESSED_BYTES && --pagesUntilTrial < 0) {
      int compressedSize = codec.compress(body.bytes(), size, isText, stored.bytes());
      if (compressedSize <= quickSize * (isText ? WORTHWHILE_FOR_TEXT : WORTHWHILE_FOR_NUMBERS)) {
        pause = 0;
        pagesUntilTrial = 0;
        return compressedSize;
      }
      pagesUntilTrial = pause;
      pause = Math.min(LONGEST_PAUSE, Math.max(1, 2 * pause));
    }
    if (trimmed == null) {
      return ZstdFrames.writeRaw(body.bytes(), size, stored.bytes());
    }
    trimmed.write(body.bytes(), stored.bytes());
    return quickSize;
  }
}
