package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One slice of a file while it is read: its live candidate rows, and batches of those that pass.
 */
public final class FileScan implements AutoCloseable {
  /** The vectors of a batch this long stay in a core's cache while they are filtered. */
  public static final int BATCH_ROWS = 4096;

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
  public FileCursor passing(RoaringBitmap rows) {
    // A top-N reads its other columns later, for the winners.
    List<Term.Column> returned =
        query.order().isEmpty()
            ? query.resultInputs()
            : query.order().stream().map(SortKey::column).distinct().toList();
    boolean mayEndEarly = query.hasLimit() && query.order().isEmpty();
    Lookahead lookahead = lookahead(rows, filter.inputs(), returned, mayEndEarly);
    // A lookahead fetches the pages of the given rows only.
    DeletedGaps gaps = lookahead == null ? DeletedGaps.among(rows, file.deletes()) : null;
    return new FileCursor(columns, inputs, rows, filter, lookahead, gaps);
  }

  /** Batches of the given rows, untested. It works after a close too, and needs another then. */
  public FileCursor fetch(RoaringBitmap rows) {
    Lookahead lookahead = lookahead(rows, List.of(), query.resultInputs(), false);
    return new FileCursor(columns, inputs, rows, null, lookahead, null);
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
}
