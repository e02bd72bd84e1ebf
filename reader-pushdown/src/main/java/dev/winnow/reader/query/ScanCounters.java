package dev.winnow.reader.query;

import dev.winnow.format.io.StoredFile;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * What each step of a scan skipped, and what the scan then read. Files that are probed side by side
 * may share one.
 */
public final class ScanCounters implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Map<Step, Amount> skipped = new HashMap<>();
  private Amount read = Amount.NONE;

  /** A share of a table. Skipped bytes are in proportion to a file's skipped rows. */
  public record Amount(long files, long rows, long bytes) implements Serializable {
    public static final Amount NONE = new Amount(0, 0, 0);

    /** A whole file, deleted rows too. */
    public static Amount of(StoredFile file) {
      return new Amount(1, file.rowCount(), file.size());
    }

    public Amount plus(Amount other) {
      return new Amount(files + other.files, rows + other.rows, bytes + other.bytes);
    }

    public Amount minus(Amount other) {
      return new Amount(files - other.files, rows - other.rows, bytes - other.bytes);
    }
  }

  /** Records that a step narrowed a file from one number of rows to another. */
  public void narrowed(Step step, StoredFile file, long before, long after) {
    skip(step, file, after == 0 ? 1 : 0, before - after);
  }

  /** Records that a step dropped rows of a file that was being read. */
  public void droppedRows(Step step, StoredFile file, long rows) {
    skip(step, file, 0, rows);
  }

  /** Records that a step dropped rows after they were read. */
  public void droppedRows(Step step, long rows) {
    skipped.merge(step, new Amount(0, rows, 0), Amount::plus);
  }

  private synchronized void skip(Step step, StoredFile file, int files, long rows) {
    if (rows > 0) {
      long bytes = Math.round((double) file.size() * rows / file.rowCount());
      skipped.merge(step, new Amount(files, rows, bytes), Amount::plus);
    }
  }

  public void addSkipped(Step step, Amount more) {
    skipped.merge(step, more, Amount::plus);
  }

  public void addRead(Amount more) {
    read = read.plus(more);
  }

  public void add(ScanCounters other) {
    other.skipped.forEach((step, amount) -> skipped.merge(step, amount, Amount::plus));
    addRead(other.read);
  }

  /** The steps that skipped something. */
  public Map<Step, Amount> skipped() {
    return Collections.unmodifiableMap(skipped);
  }

  /** The data files opened, the rows in the granules that were decoded, and the bytes fetched. */
  public Amount read() {
    return read;
  }
}
