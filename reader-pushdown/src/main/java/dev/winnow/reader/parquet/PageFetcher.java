package dev.winnow.reader.parquet;

import dev.winnow.format.io.Fetched;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.parquet.TrimmedFrame;
import dev.winnow.format.parquet.ZstdFrames;
import java.io.IOException;

/** Reads, checks and decompresses the pages of one column, nearby ones in one request. */
final class PageFetcher {
  /** A request stays within the processor's cache unless requests are dear. */
  private static final int LEAST_REQUEST_LIMIT = 64 << 10;

  private static final int GAPS_IN_A_REQUEST = 4;

  private final FileInput input;
  private Fetched fetched = Fetched.NOTHING;
  private byte[] buffer = new byte[0];

  /** The buffer, or a piece of what was fetched ahead. */
  private byte[] window = buffer;

  private long windowStart;
  private long windowEnd;
  private byte[] expanded = new byte[0];

  PageFetcher(FileInput input) {
    this.input = input;
  }

  /** One whose pages leave those of this one valid. */
  PageFetcher another() {
    PageFetcher other = new PageFetcher(input);
    other.hold(fetched);
    return other;
  }

  /** Takes pages from here in place of those that it was given before. */
  void hold(Fetched ahead) {
    fetched = ahead;
  }

  boolean hasFetched(Page page) {
    return fetched.find(page.offset(), page.end()) != null;
  }

  /** The body is valid until the next call. */
  PageBody fetch(Page page) throws IOException {
    if (!holds(page)) {
      fill(page.offset(), page.end());
    }
    int start = (int) (page.offset() - windowStart);
    if (page.checksum() != Page.NO_CHECKSUM) {
      int checksum = Seal.checksum(window, start, page.headerSize() + page.storedSize());
      input.check(checksum == (int) page.checksum(), "a page fails its checksum");
    }
    return expand(page, start + page.headerSize());
  }

  /**
   * Reads a page together with those that the rows from {@code nextRow} on will want. While calls
   * move through the column in order, it reads twice as far ahead each time.
   */
  void prefetch(PageTable pages, int index, int[] rows, int nextRow, int count) {
    Page first = pages.get(index);
    if (holds(first)) {
      return;
    }
    int gap = input.worthwhileGap();
    long limit = first.offset() + Math.max(LEAST_REQUEST_LIMIT, GAPS_IN_A_REQUEST * gap);
    int last = index;
    long end = first.end();
    int row = nextRow;
    while (row < count) {
      int next = pages.find(rows[row], last);
      Page page = pages.get(next);
      if (!follows(end, page, gap, limit)) {
        break;
      }
      last = next;
      end = page.end();
      row = pages.endOfRows(last, rows, row, count);
    }
    if (row == count && first.offset() >= windowEnd && first.offset() - windowEnd <= gap / 8) {
      limit = Math.min(limit, first.offset() + 2 * (windowEnd - windowStart));
      while (++last < pages.size()) {
        Page page = pages.get(last);
        if (!follows(end, page, gap, limit)) {
          break;
        }
        end = page.end();
      }
    }
    fill(first.offset(), end);
  }

  private static boolean follows(long end, Page next, int gap, long limit) {
    return next.offset() >= end && next.offset() - end <= gap && next.end() <= limit;
  }

  /** Whether the page is in the window, or could be brought there without a request. */
  private boolean holds(Page page) {
    if (page.offset() >= windowStart && page.end() <= windowEnd) {
      return true;
    }
    Fetched.Piece piece = fetched.find(page.offset(), page.end());
    if (piece != null) {
      window = piece.bytes();
      windowStart = piece.range().start();
      windowEnd = piece.range().end();
    }
    return piece != null;
  }

  private void fill(long start, long end) {
    int length = (int) (end - start);
    buffer = withRoom(buffer, length);
    window = buffer;
    windowEnd = windowStart;
    input.read(start, window, length);
    windowStart = start;
    windowEnd = end;
  }

  private PageBody expand(Page page, int start) throws IOException {
    Codec codec = page.form().codec();
    Page.LevelSizes sizes = page.form().levelSizes();
    int storedSize = page.storedSize();
    if (codec == Codec.UNCOMPRESSED) {
      return new PageBody(window, start, start + storedSize);
    }
    boolean isOneFrame = codec == Codec.ZSTD && sizes == null;
    if (isOneFrame && ZstdFrames.isRaw(window, start, storedSize, page.size())) {
      return new PageBody(window, start + ZstdFrames.RAW_OVERHEAD, start + storedSize);
    }
    int levels = sizes == null ? 0 : sizes.repetition() + sizes.definition();
    input.check(
        codec.mayExpandTo(window, start + levels, storedSize - levels, page.size() - levels),
        "a page cannot hold as much as it says");
    expanded = withRoom(expanded, page.size());
    TrimmedFrame trimmed =
        isOneFrame ? TrimmedFrame.parse(window, start, storedSize, page.size()) : null;
    if (trimmed != null) {
      trimmed.expand(window, start, expanded);
      return new PageBody(expanded, 0, page.size());
    }
    System.arraycopy(window, start, expanded, 0, levels);
    if (page.size() > levels) {
      codec.decompress(
          window, start + levels, storedSize - levels, expanded, levels, page.size() - levels);
    }
    return new PageBody(expanded, 0, page.size());
  }

  /** Pages of a column differ a little in size, so a new buffer has room to spare. */
  private static byte[] withRoom(byte[] buffer, int length) {
    return buffer.length - PageBody.SLACK >= length
        ? buffer
        : new byte[length + Math.min(length / 4, LEAST_REQUEST_LIMIT) + PageBody.SLACK];
  }
}
