package dev.winnow.reader;

import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.prune.Candidates;
import dev.winnow.reader.prune.ScanFile;
import dev.winnow.reader.rows.FileSlice;
import org.jspecify.annotations.Nullable;

/**
 * A file that a scan must look at, with what the planner learnt of it.
 *
 * @param candidates absent if the planner did not probe its indexes
 * @param maxRows at most this many live rows pass
 * @param minRows at least this many do
 * @param likelyRows a guess that errs on the high side
 * @param pages about how many pages the scan decodes, or the equal in other work
 */
record PlannedFile(
    FileEntry entry,
    ScanFile file,
    @Nullable Candidates candidates,
    long maxRows,
    long minRows,
    long likelyRows,
    long pages) {
  /** Larger selections are quicker to find again in the task than to send to it. */
  private static final int MAX_SHIPPED_BYTES = 8 << 10;

  int rowCount() {
    return file.stored().rowCount();
  }

  int candidateRows() {
    return candidates == null ? file.possibleRows() : candidates.rows().getCardinality();
  }

  /** The whole file, for a reader in this process. */
  FileSlice whole() {
    return new FileSlice(file, 0, rowCount(), candidates, candidates == null);
  }

  /** Some of the file's rows, for a task. */
  FileSlice slice(int from, int to) {
    boolean isShipped = candidates != null && candidates.sizeInBytes() <= MAX_SHIPPED_BYTES;
    return new FileSlice(
        file, from, to, isShipped ? candidates : null, candidates == null && from == 0);
  }
}
