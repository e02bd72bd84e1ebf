package dev.winnow.writer.commit;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.WritePlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change of a table's rows: some are removed, and new files are added. If another writer
 * commits first, the change is planned again on top of that commit, unless the two conflict.
 */
public final class TableCommit {
  /** The key in a snapshot's summary of the text that the writer attached. */
  public static final String USER_METADATA = "user-metadata";

  private final StoredTable table;
  private final TableVersion start;
  private final Map<String, String> summary = new HashMap<>();
  private TableVersion written;
  private Function<TableVersion, Removal> removal = Removal::new;
  private @Nullable Transaction transaction;
  private @Nullable Removal removalAtStart;
  private @Nullable Attempt attempt;
  private boolean isOverwrite;
  private boolean isRepeat;

  /** A change that was decided, and whose rows were computed, at the given version. */
  public TableCommit(StoredTable table, TableVersion start) {
    this.table = table;
    this.start = start;
    this.written = start;
  }

  /** Also commits the schema of a version that was derived from the start and is not stored. */
  public TableCommit evolvingTo(TableVersion evolved) {
    written = evolved;
    return this;
  }

  /** Removes the rows that the function finds in the version that the commit follows. */
  public TableCommit deleting(Function<TableVersion, Removal> rows) {
    removal = rows;
    return this;
  }

  /** As {@link #deleting}, but refuses to commit if those rows have changed since the start. */
  public TableCommit overwriting(Function<TableVersion, Removal> rows) {
    isOverwrite = true;
    return deleting(rows);
  }

  public TableCommit once(Transaction step) {
    transaction = step;
    return this;
  }

  public TableCommit describedAs(String userMetadata) {
    summary.put(USER_METADATA, userMetadata);
    return this;
  }

  /** Commits, adding these files. They are deleted if it is certain that they were not added. */
  public void commit(List<DataFile> added) {
    try {
      table.update(latest -> nextMetadata(latest, added));
    } catch (RuntimeException e) {
      // Any other failure of the swap itself leaves its outcome unknown.
      if (attempt == null || e instanceof CommitFailedException) {
        try {
          discard(added);
        } catch (RuntimeException cleanup) {
          e.addSuppressed(cleanup);
        }
      }
      throw e;
    }
    if (isRepeat) {
      discard(added);
    }
  }

  private void discard(List<DataFile> added) {
    discardAttempt();
    WritePlan plan = WritePlan.of(written);
    added.forEach(file -> plan.deleteFile(file.location()));
  }

  private void discardAttempt() {
    Attempt lost = attempt;
    attempt = null;
    if (lost != null) {
      lost.discard();
    }
  }

  /** Is called again only after the attempt before has certainly lost. */
  private TableMetadata nextMetadata(TableVersion latest, List<DataFile> added) {
    discardAttempt();
    isRepeat = transaction != null && transaction.isIn(latest);
    if (isRepeat) {
      return latest.metadata();
    }
    TableMetadata metadata = Conflicts.rebase(start, written, latest);
    if (transaction != null) {
      metadata = TableMetadata.buildFrom(metadata).setProperties(transaction.asProperty()).build();
    }
    Removal removed = removal.apply(latest);
    if (isOverwrite) {
      requireUnchanged(removed, latest);
    }
    if (added.isEmpty() && removed.isEmpty() && summary.isEmpty() && latest.snapshot() != null) {
      return metadata;
    }
    Attempt next = new Attempt(latest, metadata);
    try {
      SnapshotUpdate<?> update =
          removed.isEmpty() ? append(next, added) : replace(next, added, removed, latest);
      summary.forEach(update::set);
      update.commit();
    } catch (RuntimeException e) {
      next.discard();
      throw e;
    }
    attempt = next;
    return next.current();
  }

  /** The new rows may derive from the old, so replacing rows that came later would lose them. */
  private void requireUnchanged(Removal removed, TableVersion latest) {
    if (Conflicts.mayDifferInRows(start, latest)) {
      if (removalAtStart == null) {
        removalAtStart = removal.apply(start);
      }
      if (!removalAtStart.hasSameRowsAs(removed)) {
        throw new ConcurrentWriteException(table.location(), "changed the overwritten rows");
      }
    }
  }

  private static AppendFiles append(Attempt attempt, List<DataFile> added) {
    AppendFiles append = attempt.table().newAppend();
    added.forEach(append::appendFile);
    return append;
  }

  private static RowDelta replace(
      Attempt attempt, List<DataFile> added, Removal removed, TableVersion latest) {
    Snapshot parent = Objects.requireNonNull(latest.snapshot());
    RowDelta delta = attempt.table().newRowDelta().validateFromSnapshot(parent.snapshotId());
    added.forEach(delta::addRows);
    removed.applyTo(delta, attempt);
    return delta;
  }
}
