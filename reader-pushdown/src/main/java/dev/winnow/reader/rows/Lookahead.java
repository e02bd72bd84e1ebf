package dev.winnow.reader.rows;

import static dev.winnow.reader.query.ReadAhead.WINDOW;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.data.Granules;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps the pages of a remote file ahead of a cursor. The columns that the filter tests are fetched
 * for all candidates. The others come with them if the candidates are few, and else for the rows
 * that pass: further and further ahead for as long as batch after batch has some.
 */
final class Lookahead {

  /** The first window of a scan that may end early, and of columns that it may not need. */
  private static final long SMALL_WINDOW = 512 << 10;

  /** So many needless pages cost less than a second round trip. */
  private static final int FEW_PAGES = 256;

  private final FileColumns columns;
  private final RoaringBitmap rows;
  private final List<Term.Column> early;
  private final List<Term.Column> late;
  private final long maxWindow;
  private long window;
  private long lateWindow;
  private int earlyEnd;
  private int lateEnd;
  private long heldBytes;

  Lookahead(
      FileColumns columns,
      RoaringBitmap rows,
      int granuleRows,
      List<Term.Column> tested,
      List<Term.Column> returned,
      boolean mayEndEarly,
      long maxWindow) {
    this.columns = columns;
    this.rows = rows;
    this.maxWindow = maxWindow;
    this.window = mayEndEarly ? Math.min(SMALL_WINDOW, maxWindow) : maxWindow;
    List<Term.Column> others =
        returned.stream().filter(column -> !tested.contains(column)).toList();
    boolean isTogether =
        tested.isEmpty()
            || (long) Granules.touchedBy(rows, granuleRows).length * others.size() <= FEW_PAGES;
    this.early = isTogether ? Stream.concat(tested.stream(), others.stream()).toList() : tested;
    this.late = isTogether ? List.of() : others;
  }

  boolean hasStarted() {
    return earlyEnd > rows.first();
  }

  /** What the start fetched. */
  long heldBytes() {
    return heldBytes;
  }

  /** Fetches the first window, if the bytes that several files share have room for it. */
  void start(AtomicLong room) {
    earlyEnd =
        columns.fetchAhead(
            early,
            rows,
            rows.first(),
            window,
            bytes -> {
              heldBytes = room.addAndGet(-bytes) >= 0 ? bytes : 0;
              return heldBytes == bytes;
            });
  }

  /** Fetches for the next batch, and tells how many of its rows are served. */
  int beforeBatch(int[] positions, int count) {
    if (positions[0] >= earlyEnd) {
      earlyEnd = columns.fetchAhead(early, rows, positions[0], window, bytes -> true);
      window = Math.min(maxWindow, 2 * window);
    }
    int end = positions[0] < lateEnd ? Math.min(earlyEnd, lateEnd) : earlyEnd;
    int found = Arrays.binarySearch(positions, 0, count, end);
    return found >= 0 ? found : -found - 1;
  }

  /** Fetches the other columns for the rows of the batch that have passed, if any have. */
  void afterFilter(@Nullable RowBatch passing) {
    if (passing == null) {
      lateWindow = 0;
    } else if (!late.isEmpty() && passing.positions()[0] >= lateEnd) {
      int last = passing.positions()[passing.size() - 1];
      RoaringBitmap wanted =
          lateWindow == 0 ? new RoaringBitmap() : rows.selectRange(last, Integer.MAX_VALUE);
      wanted.addN(passing.positions(), 0, passing.size());
      int end =
          columns.fetchAhead(
              late, wanted, wanted.first(), lateWindow == 0 ? WINDOW : lateWindow, bytes -> true);
      lateEnd = lateWindow == 0 ? last + 1 : end;
      lateWindow = Math.min(maxWindow, Math.max(SMALL_WINDOW, 4 * lateWindow));
    }
  }
}
