package dev.winnow.writer.compact;

import dev.winnow.reader.manifest.FileEntry;
import java.util.List;

/**
 * Files whose live rows are written again together, and which leave the table in one commit.
 *
 * @param isInPlace whether they are all of one partition and bucket of the current layout
 */
public record Rewrite(List<FileEntry> files, boolean isInPlace) {
  /** About how many stored bytes the live rows take. */
  public long bytes() {
    return liveBytes(files);
  }

  static long liveBytes(List<FileEntry> files) {
    return files.stream().mapToLong(Rewrite::liveBytes).sum();
  }

  static long liveBytes(FileEntry file) {
    return (long)
        ((double) file.stored().size() * liveRows(file) / Math.max(1, file.stored().rowCount()));
  }

  static long liveRows(FileEntry file) {
    return file.stored().rowCount() - file.deletedRows();
  }
}
