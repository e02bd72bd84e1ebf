package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.query.ScanCounters;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the columns of one data file and counts what that took. It reopens after a close. */
final class FileColumns implements AutoCloseable {
  private final Storage storage;
  private final ScanFile file;
  private final ScanCounters counters;
  private final Map<Term.Column, ColumnReader> columns = new HashMap<>();
  private final Map<Term.Expression, ExpressionValues> expressions = new HashMap<>();
  private final BitSet decodedGranules = new BitSet();
  private @Nullable DataFileReader reader;
  private boolean isFileCounted;
  private long countedRows;

  FileColumns(Storage storage, FileSlice slice, ScanCounters counters) {
    this.storage = storage;
    this.file = slice.file();
    this.counters = counters;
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
    return reader(column).read(rows, count);
  }

  /** How many of the leading rows one batch of these columns can hold. */
  int fit(List<Term.Column> wanted, int[] rows, int count) {
    int fitting = count;
    for (Term.Column column : wanted) {
      if (RowColumn.of(column) == null) {
        fitting = reader(column).fit(rows, fitting);
      }
    }
    return fitting;
  }

  ExpressionValues valuesOf(Term.Expression expression) {
    return expressions.computeIfAbsent(expression, ExpressionValues::new);
  }

  private ColumnReader reader(Term.Column column) {
    if (reader == null) {
      reader = DataFileReader.open(storage, file.stored());
    }
    return columns.computeIfAbsent(column, reader::column);
  }

  @Override
  public void close() {
    if (reader == null) {
      return;
    }
    long granuleRows = file.granuleRows();
    long pastEnd = Math.max(0, decodedGranules.length() * granuleRows - file.stored().rowCount());
    long rows = decodedGranules.cardinality() * granuleRows - pastEnd;
    counters.addRead(
        new ScanCounters.Amount(isFileCounted ? 0 : 1, rows - countedRows, reader.bytesRead()));
    isFileCounted = true;
    countedRows = rows;
    columns.clear();
    expressions.clear();
    reader.close();
    reader = null;
  }
}
