package dev.winnow.reader.sorted;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.RowSource;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.ScanCounters.Amount;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stretch of one run to its end before it returns any of it. If the run turns out to be
 * damaged, nothing has been returned yet, and the same rows can come from its data files.
 */
final class RunRead implements RowSource {
  private static final long serialVersionUID = 1L;

  private final String location;
  private final Split entries;
  private final transient Supplier<Split> planner;
  private @Nullable Split dataFiles;

  /** The data files may be thousands, so they are planned only when needed, or sent to a task. */
  RunRead(String location, Split entries, Supplier<Split> planner) {
    this.location = location;
    this.entries = entries;
    this.planner = planner;
  }

  private synchronized Split dataFiles() {
    if (dataFiles == null) {
      dataFiles = planner.get();
    }
    return dataFiles;
  }

  private void writeObject(ObjectOutputStream output) throws IOException {
    dataFiles = dataFiles();
    output.defaultWriteObject();
  }

  @Override
  public BatchReader open(ScanCounters counters) {
    Deque<Batch> batches = new ArrayDeque<>();
    ScanCounters own = new ScanCounters();
    try (BatchReader reader = entries.open(own)) {
      for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
        batches.add(batch);
      }
    } catch (DamagedFileException | UncheckedIOException e) {
      LiveRun.failed(location, e);
      return scan(counters);
    }
    counters.addRead(new Amount(0, 0, own.read().bytes()));
    return BatchReader.of(batches::poll, batches::clear);
  }

  /** The plan has counted these files as skipped already, so only their reading counts. */
  private BatchReader scan(ScanCounters counters) {
    ScanCounters own = new ScanCounters();
    BatchReader reader = dataFiles().open(own);
    return BatchReader.of(
        reader::next,
        () -> {
          reader.close();
          counters.addRead(own.read());
        });
  }
}
