package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.Codec;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * Where a page lies and what it holds.
 *
 * @param headerSize zero in a foreign file, where the offset and the checksum leave the header out
 * @param checksum unsigned, or {@link #NO_CHECKSUM}
 * @param firstRow in the file; a foreign page may begin in the last row of the page before
 */
record Page(
    long offset,
    int headerSize,
    int storedSize,
    int size,
    long checksum,
    int firstRow,
    int endRow,
    int valueCount,
    Form form) {

  static final long NO_CHECKSUM = -1;

  /**
   * How a body is encoded. The pages of a sealed column share one instance.
   *
   * @param dictionary the page that the values are codes into
   * @param levelSizes of a V2 page
   */
  record Form(
      Codec codec, Encoding encoding, @Nullable Page dictionary, @Nullable LevelSizes levelSizes) {}

  /** A V2 page has its levels uncompressed, and their sizes in its header. */
  record LevelSizes(int repetition, int definition) {}

  long end() {
    return offset + headerSize + storedSize;
  }

  Page withRows(int first, int end) {
    return new Page(offset, headerSize, storedSize, size, checksum, first, end, valueCount, form);
  }
}
