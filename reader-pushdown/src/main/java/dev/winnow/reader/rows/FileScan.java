package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * One slice of a file while it is read: its live candidate rows, and batches of those that pass.
 */
public final class FileScan implements AutoCloseable {
  /** The vectors of a batch this long stay in a core's cache while they are filtered. */
  public static final int BATCH_ROWS = 4096;

  private static final int ROWS_A_GAP = 8;

  private final ScanFile file;
  private final ScanCounters counters;
  private final FileIndexes indexes;
  private final FileColumns columns;
  private final Candidates candidates;
  private final ResidualFilter filter;
  private final List<Term.Column> inputs;
  private final Query query;
  private final long window;
  private boolean isClosed;

  public FileScan(ScanSpec spec, FileSlice slice, ScanCounters counters) {
    this(spec, slice, counters, ReadAhead.WINDOW);
  }

  /** One that fetches at most about so many bytes of a remote file ahead. */
  FileScan(ScanSpec spec, FileSlice slice, ScanCounters counters, long window) {
    this.window = window;
    this.file = slice.file();
    this.query = spec.query();
    this.counters = counters;
    indexes = file.openIndexes(spec.storage());
    Candidates ofFile = slice.candidates();
    if (ofFile == null) {
      ScanCounters pruned = slice.countsPruning() ? counters : new ScanCounters();
      // Closed until they are next read, as no caller could close them after a failure here.
      try (indexes) {
        ofFile = spec.liveCandidates(file, indexes, pruned);
      }
    }
    RoaringBitmap rows = ofFile.rows();
    if (slice.to() - slice.from() < file.stored().rowCount()) {
      rows = rows.selectRange(slice.from(), slice.to());
    }
    candidates = new Candidates(rows, ofFile.residuals());
    columns = new FileColumns(spec, slice, counters);
    filter = new ResidualFilter(candidates, spec.pruner().conjuncts());
    inputs =
        Stream.concat(filter.inputs().stream(), spec.query().resultInputs().stream())
            .distinct()
            .toList();
  }

  public ScanFile file() {
    return file;
  }

  /** The slice's candidates that are not deleted. */
  public Candidates candidates() {
    return candidates;
  }

  public FileIndexes indexes() {
    return indexes;
  }

  /** Batches of those of the given candidates that pass the filter. */
  public Cursor passing(RoaringBitmap rows) {
    // A top-N reads its other columns later, for the winners.
    List<Term.Column> returned =
        query.order().isEmpty()
            ? query.resultInputs()
            : query.order().stream().map(SortKey::column).distinct().toList();
    boolean mayEndEarly = query.hasLimit() && query.order().isEmpty();
    return new Cursor(rows, true, lookahead(rows, filter.inputs(), returned, mayEndEarly));
  }

  /** Batches of the given rows, untested. It works after a close too, and needs another then. */
  public Cursor fetch(RoaringBitmap rows) {
    return new Cursor(rows, false, lookahead(rows, List.of(), query.resultInputs(), false));
  }

  private @Nullable Lookahead lookahead(
      RoaringBitmap rows,
      List<Term.Column> tested,
      List<Term.Column> returned,
      boolean mayEndEarly) {
    return Storage.isRemote(file.stored().location()) && !rows.isEmpty()
        ? new Lookahead(columns, rows, file.granuleRows(), tested, returned, mayEndEarly, window)
        : null;
  }

  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      filter.count(file.stored(), counters);
      indexes.close();
    }
    columns.close();
  }

  /** Steps through some rows of the file in the order of their positions. */
  public final class Cursor {
    private final RoaringBitmap rows;
    private final boolean isFiltered;

    private final boolean hasFewGaps;
    private BatchIterator source;
    private boolean spansGaps;

    private final @Nullable Lookahead lookahead;

    private int unread;
    private int[] pending = new int[0];
    private int pendingCount;
    private int maxBatchRows = BATCH_ROWS;

    private Cursor(RoaringBitmap rows, boolean isFiltered, @Nullable Lookahead lookahead) {
      this.lookahead = lookahead;
      this.source = rows.getBatchIterator();
      this.unread = rows.getCardinality();
      this.rows = rows;
      this.isFiltered = isFiltered;
      long gaps = unread == 0 ? 0 : rows.last() - rows.first() + 1L - unread;
      DeletionVector deletes = file.deletes();
      hasFewGaps =
          deletes != null
              && lookahead == null
              && gaps > 0
              && gaps <= Math.min(deletes.cardinality(), unread / ROWS_A_GAP);
    }

    /** Absent if there is nothing to fetch from a remote store. */
    @Nullable Lookahead lookahead() {
      return lookahead;
    }

    /** The next rows, or null at the end. */
    public @Nullable RowBatch next() {
      RowBatch passing = null;
      while (passing == null && (pendingCount > 0 || unread > 0)) {
        RowBatch batch = nextCandidates();
        passing = isFiltered ? filtered(batch) : batch;

        if (spansGaps) {
          passing = passing == null ? null : withoutGaps(passing);
        } else if (hasFewGaps && isFiltered && pendingCount == 0 && filter.safelyDropsMost()) {
          spanGapsAfter(batch.positions()[batch.size() - 1]);
        }

        if (lookahead != null) {
          lookahead.afterFilter(passing);
        }
      }
      if (passing == null && lookahead != null) {
        // A top-N keeps many files open, which must not each hold their last window.
        columns.close();
      }
      return passing;
    }

    /** Unbroken ranges decode fastest, so deleted rows are tested too, and dropped if they pass. */
    private void spanGapsAfter(int position) {
      spansGaps = true;
      unread = rows.last() - position;
      source = RoaringBitmap.bitmapOfRange(position + 1L, rows.last() + 1L).getBatchIterator();
    }

    private @Nullable RowBatch withoutGaps(RowBatch batch) {
      boolean[] isWanted = new boolean[batch.size()];
      for (int row = 0; row < isWanted.length; row++) {
        isWanted[row] = rows.contains(batch.positions()[row]);
      }
      return batch.where(isWanted, true);
    }

    /**
     * A caller that stops early must not see the error of a later row. So a batch on which an
     * expression fails is gone through again row by row, and only the row at fault throws.
     */
    private @Nullable RowBatch filtered(RowBatch batch) {
      try {
        return filter.apply(batch);
      } catch (Exception e) {
        if (batch.size() == 1 || !filter.mayFail()) {
          throw e;
        }
        maxBatchRows = 1;
        pending = batch.positions();
        pendingCount += batch.size();
        return null;
      }
    }

    private RowBatch nextCandidates() {
      while (pendingCount == 0) {
        pending = new int[Math.min(BATCH_ROWS, unread)];
        pendingCount = source.nextBatch(pending);
        unread -= pendingCount;
      }
      int[] positions = pending;
      int size = Math.min(maxBatchRows, pendingCount);
      size =
          columns.fit(
              inputs, positions, lookahead == null ? size : lookahead.beforeBatch(positions, size));
      pendingCount -= size;
      pending = new int[pendingCount];
      System.arraycopy(positions, size, pending, 0, pendingCount);
      return new RowBatch(columns, positions, size);
    }
  }
}
