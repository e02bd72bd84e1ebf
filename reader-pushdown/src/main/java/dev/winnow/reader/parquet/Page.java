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

  static boolean isSame(@Nullable Page page, @Nullable Page other) {
    return (page == null ? -1 : page.offset()) == (other == null ? -1 : other.offset());
  }

  /** Refuses what no page of the file could claim, before anything is allocated for it. */
  void check(FileInput input, FileField leaf) {
    boolean isDictionary = firstRow == endRow;
    input.check(
        headerSize >= 0
            && storedSize >= 0
            && size >= 0
            && offset >= 0
            && end() <= input.file().size(),
        "a page lies outside the file");
    input.check(
        valueCount >= 0
            && firstRow <= endRow
            && endRow <= input.file().rowCount()
            && (isDictionary
                ? valueCount <= size
                : leaf.repetition() > 0 || valueCount == endRow - firstRow),
        "a page has an impossible number of values");
  }

  long end() {
    return offset + headerSize + storedSize;
  }

  Page withRows(int first, int end) {
    return new Page(offset, headerSize, storedSize, size, checksum, first, end, valueCount, form);
  }
}
