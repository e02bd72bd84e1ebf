package dev.winnow.reader.data;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Faults;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.avro.RowFileReader;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import dev.winnow.reader.query.ReadAhead;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The values of one data file, from its columns or from its rows. For one thread. */
public final class DataReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataReader.class);

  private final @Nullable String rowSidecar;
  private final @Nullable RowFileReader rowFile;
  private final DataFileReader parquet;
  private final Map<Term.Column, ColumnReader> columns = new HashMap<>();
  private boolean isSidecarLost;

  /** Reads the data file itself. Nothing is opened yet. */
  public DataReader(Storage storage, StoredFile file) {
    this(storage, file, null);
  }

  /** Reads the file's row sidecar, if one is given, for as long as that proves intact. */
  public DataReader(Storage storage, StoredFile file, @Nullable String rowSidecar) {
    String rows = DataFileName.isRowFile(file.location()) ? file.location() : rowSidecar;
    this.rowSidecar = rowSidecar;
    this.rowFile = rows == null ? null : new RowFileReader(storage, rows, file);
    this.parquet = DataFileReader.open(storage, file);
  }

  /**
   * A field's values at strictly ascending rows, pruned and widened to the column's type. A later
   * call may go back, but it is cheapest to read all columns of a batch before the next batch.
   */
  public Vector read(Term.Column column, int[] rows, int count) {
    if (rowFile != null && !isSidecarLost) {
      try {
        return rowFile.read(column, rows, count);
      } catch (DamagedFileException | UncheckedIOException e) {
        giveUpSidecar(e);
      }
    }
    return reader(column).read(rows, count);
  }

  /** How many of the leading rows, at least one, a batch of these columns can hold. */
  public int fit(List<Term.Column> wanted, int[] rows, int count) {
    if (rowFile != null && !isSidecarLost) {
      try {
        return rowFile.fit(rows, count);
      } catch (DamagedFileException | UncheckedIOException e) {
        giveUpSidecar(e);
      }
    }
    int fitting = count;
    for (Term.Column column : wanted) {
      fitting = reader(column).fit(rows, fitting);
    }
    return fitting;
  }

  /**
   * Fetches, side by side, about so many bytes of what these columns need for the rows from one of
   * them on.
   *
   * @param permit is asked whether so many bytes may be held
   * @return the row before which all are served: the first one, if it was not permitted
   */
  public int fetchAhead(
      List<Term.Column> wanted,
      RoaringBitmap rows,
      int firstRow,
      long limit,
      LongPredicate permit) {
    if (rowFile != null && !isSidecarLost) {
      try {
        return fetch(rowFile.planAhead(rows, firstRow, limit), firstRow, permit);
      } catch (DamagedFileException | UncheckedIOException e) {
        giveUpSidecar(e);
      }
    }
    List<ColumnReader> readers = wanted.stream().map(this::reader).toList();
    return fetch(parquet.planAhead(readers, rows, firstRow, limit), firstRow, permit);
  }

  private static int fetch(ReadAhead plan, int firstRow, LongPredicate permit) {
    if (!permit.test(plan.bytes())) {
      return firstRow;
    }
    plan.fetch().run();
    return plan.endRow();
  }

  private ColumnReader reader(Term.Column column) {
    return columns.computeIfAbsent(column, parquet::column);
  }

  private void giveUpSidecar(RuntimeException fault) {
    // Killing a task closes its files, which says nothing about them.
    if (rowSidecar == null || Thread.currentThread().isInterrupted()) {
      throw fault;
    }
    isSidecarLost = true;
    Faults.reportOnce(rowSidecar, () -> warn(fault));
  }

  private static void warn(RuntimeException fault) {
    LOG.warn(
        "{}. Lookups stay right, but read the data file's columns; delete it, and then CALL winnow.system.compact.",
        fault.getMessage());
  }

  /** Whether the last values came from rows, and not from granules of columns. */
  public boolean readsRows() {
    return rowFile != null && !isSidecarLost;
  }

  /** Whether some of the column's values that were read are stored as codes. */
  public boolean hasDictionary(Term.Column column) {
    ColumnReader reader = columns.get(column);
    return reader != null && reader.hasDictionary();
  }

  /** The rows in all the row blocks that were decoded. */
  public long rowsInBlocks() {
    return rowFile == null ? 0 : rowFile.rowsInBlocks();
  }

  public long bytesRead() {
    return parquet.bytesRead() + (rowFile == null ? 0 : rowFile.bytesRead());
  }

  @Override
  public void close() {
    try (parquet) {
      if (rowFile != null) {
        rowFile.close();
      }
    }
  }
}
