package dev.winnow.reader.stream;

import dev.winnow.reader.manifest.FileEntry;
import org.jspecify.annotations.Nullable;

/**
 * The most that one batch of a stream takes. It always takes at least one file, and whole files.
 */
public record BatchLimit(long files, long rows, long bytes) {
  public static final BatchLimit NONE =
      new BatchLimit(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  /** What is left after a file; null if the file does not fit. */
  @Nullable BatchLimit after(FileEntry file) {
    BatchLimit left =
        new BatchLimit(
            files - 1,
            rows - (file.stored().rowCount() - file.deletedRows()),
            bytes - file.stored().size());
    return left.files < 0 || left.rows < 0 || left.bytes < 0 ? null : left;
  }
}
