package dev.winnow.writer.commit;

import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.DataFile;

/**
 * The pact that lets a vacuum run beside writers: it spares young files, and they commit no old
 * one.
 */
public final class Uncommitted {
  /** How long a file that no commit has added is kept. */
  public static final Duration GRACE = Duration.ofDays(3);

  /** Allows for clocks that differ, and for the time from the check to the swap. */
  private static final Duration MARGIN = Duration.ofHours(1);

  private Uncommitted() {}

  /** Refuses files, written for a version, that a vacuum may have taken or may soon take. */
  static void requireYoung(TableVersion start, List<DataFile> files) {
    Instant limit = Instant.now().minus(GRACE).plus(MARGIN);
    // The files are younger than the version, which spares a busy table any look at them.
    if (start.metadata().lastUpdatedMillis() > limit.toEpochMilli()) {
      return;
    }
    FileStore store = FileStore.of(start.storage(), start.location());
    for (DataFile file : files) {
      Instant written = store.modifiedAt(file.location());
      if (written == null || written.isBefore(limit)) {
        throw new IllegalStateException(
            "Nothing was committed, because %s was written about %d days ago or more, and vacuum may remove uncommitted files of that age; write the rows in smaller parts"
                .formatted(file.location(), GRACE.toDays()));
      }
    }
  }
}
