package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.DataReader;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.query.ScanCounters;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the columns of one data file and counts what that took. It reopens after a close. */
final class FileColumns implements AutoCloseable {
  private final Storage storage;
  private final ScanFile file;
  private final ScanCounters counters;
  private final @Nullable String rowSidecar;
  private final Map<Term.Expression, ExpressionValues> expressions = new HashMap<>();
  private final BitSet decodedGranules = new BitSet();
  private @Nullable DataReader reader;
  private boolean isFileCounted;
  private long countedRows;
  private long rowsInBlocks;

  FileColumns(ScanSpec spec, FileSlice slice, ScanCounters counters) {
    this.storage = spec.storage();
    this.file = slice.file();
    this.counters = counters;
    this.rowSidecar = spec.rowSidecars().get(file.stored().location());
    this.isFileCounted = slice.from() > 0;
  }

  Vector read(Term.Column column, int[] rows, int count) {
    RowColumn special = RowColumn.of(column);
    if (special == null) {
      return decode(column, rows, count);
    }
    Vector stored = special.mayBeStored() ? decode(column, rows, count) : null;
    return file.origin().values(special, file.stored(), rows, count, stored);
  }

  private Vector decode(Term.Column column, int[] rows, int count) {
    Vector values = reader().read(column, rows, count);
    if (!reader().readsRows()) {
      markGranules(rows, count);
    }
    return values;
  }

  boolean hasDictionary(Term.Column column) {
    return reader != null && reader.hasDictionary(column);
  }

  private void markGranules(int[] rows, int count) {
    int granuleRows = file.granuleRows();
    if (rows[count - 1] - rows[0] == count - 1) {
      decodedGranules.set(rows[0] / granuleRows, rows[count - 1] / granuleRows + 1);
    } else {
      long end = 0;
      for (int i = 0; i < count; i++) {
        if (rows[i] >= end) {
          decodedGranules.set(rows[i] / granuleRows);
          end = (rows[i] / granuleRows + 1L) * granuleRows;
        }
      }
    }
  }

  /** How many of the leading rows one batch of these columns can hold. */
  int fit(List<Term.Column> wanted, int[] rows, int count) {
    List<Term.Column> stored = stored(wanted);
    return stored.isEmpty() ? count : reader().fit(stored, rows, count);
  }

  /** See {@link DataReader#fetchAhead}. */
  int fetchAhead(
      List<Term.Column> wanted,
      RoaringBitmap rows,
      int firstRow,
      long limit,
      LongPredicate permit) {
    List<Term.Column> stored = stored(wanted);
    return stored.isEmpty()
        ? Integer.MAX_VALUE
        : reader().fetchAhead(stored, rows, firstRow, limit, permit);
  }

  private static List<Term.Column> stored(List<Term.Column> columns) {
    return columns.stream().filter(column -> RowColumn.of(column) == null).toList();
  }

  ExpressionValues valuesOf(Term.Expression expression) {
    return expressions.computeIfAbsent(expression, ExpressionValues::new);
  }

  private DataReader reader() {
    if (reader == null) {
      reader = new DataReader(storage, file.stored(), rowSidecar);
    }
    return reader;
  }

  @Override
  public void close() {
    if (reader == null) {
      return;
    }
    long granuleRows = file.granuleRows();
    long pastEnd = Math.max(0, decodedGranules.length() * granuleRows - file.stored().rowCount());
    rowsInBlocks += reader.rowsInBlocks();
    long rows =
        Math.min(
            file.stored().rowCount(),
            rowsInBlocks + decodedGranules.cardinality() * granuleRows - pastEnd);
    counters.addRead(
        new ScanCounters.Amount(isFileCounted ? 0 : 1, rows - countedRows, reader.bytesRead()));
    isFileCounted = true;
    countedRows = rows;

    expressions.clear();
    reader.close();
    reader = null;
  }
}
