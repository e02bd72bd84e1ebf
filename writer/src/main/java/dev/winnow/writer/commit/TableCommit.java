package dev.winnow.writer.commit;

import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.key.KeyCheck;
import dev.winnow.writer.sorted.MergePolicy;
import dev.winnow.writer.sorted.NewRuns;
import dev.winnow.writer.sorted.RunEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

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
  private KeyCheck.Engine keyChecks = KeyCheck.IN_MEMORY;
  private Predicate<TableVersion> isUnaffected = latest -> true;
  private @Nullable Long updatedRows;
  private @Nullable Removal removalAtStart;
  private @Nullable Attempt attempt;
  private boolean isOverwrite;
  private @Nullable RunEngine runEngine;
  private @Nullable NewRuns runs;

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

  /**
   * Makes this the commit of a statement such as MERGE, for which any key collision is an error.
   *
   * @param positions the rows to remove, by the location of their file; they must not have moved
   * @param updated how many of them come back among the new rows
   * @param isUnaffected whether the statement would do the same in a later version
   */
  public TableCommit changing(
      Map<String, RoaringBitmap> positions, long updated, Predicate<TableVersion> isUnaffected) {
    updatedRows = updated;
    this.isUnaffected = isUnaffected;
    return deleting(version -> Removal.of(version, positions));
  }

  /** Says where the checks of a primary key run. */
  public TableCommit checkingKeysWith(KeyCheck.Engine engine) {
    keyChecks = engine;
    return this;
  }

  /** Has the commit add a run to each sorted index. Without this its files are left uncovered. */
  public TableCommit buildingRunsWith(RunEngine engine) {
    runEngine = engine;
    return this;
  }

  public TableCommit once(Transaction step) {
    transaction = step;
    return this;
  }

  public TableCommit describedAs(String userMetadata) {
    summary.put(USER_METADATA, userMetadata);
    return this;
  }

  /**
   * Commits, adding these files under the rules of the table's primary key. They are deleted if it
   * is certain that they were not added.
   */
  public void commit(List<DataFile> added) {
    NewRows rows = new NewRows(written, added, keyChecks, updatedRows);
    new Leftovers(() -> discardAttempt(rows), () -> deleteUnused(rows))
        .deleteAfter(() -> publish(added, rows));
  }

  private void publish(List<DataFile> added, NewRows rows) {
    if (runEngine != null) {
      runs = new NewRuns(written, runEngine);
      runs.addWritten(rows.dataFiles(), isOverwrite ? MergePolicy.NONE : MergePolicy.CHEAP);
    }
    table.update(
        latest -> {
          discardAttempt(rows);
          Uncommitted.requireYoung(start, added);
          return nextMetadata(latest, rows);
        });
  }

  private void deleteUnused(NewRows rows) {
    rows.deleteUnused();
    if (runs != null && rows.kept().isEmpty()) {
      runs.discard();
    }
  }

  private void discardAttempt(NewRows rows) {
    Attempt lost = attempt;
    attempt = null;
    rows.discardAttempt();
    if (lost != null) {
      lost.discard();
    }
  }

  /** Is called again only after the attempt before has certainly lost. */
  private TableMetadata nextMetadata(TableVersion stored, NewRows rows) {
    if (transaction != null && transaction.isIn(stored)) {
      return stored.metadata();
    }
    TableMetadata metadata = Conflicts.rebase(start, written, stored);
    // If the write widens a partition column, files that lose rows need the wider type too.
    TableVersion latest =
        metadata.currentSchemaId() == stored.metadata().currentSchemaId()
            ? stored
            : stored.withMetadata(metadata);
    if (!rows.dataFiles().isEmpty()) {
      Conflicts.requireSamePartitionTypes(written, latest);
    }
    if (transaction != null) {
      metadata = TableMetadata.buildFrom(metadata).setProperties(transaction.asProperty()).build();
    }
    Removal removed = removal.apply(latest);
    if (isOverwrite) {
      requireUnchanged(removed, latest);
    }
    if (!isUnaffected.test(stored)) {
      throw new ConcurrentWriteException(table.location(), "changed the affected rows");
    }
    metadata = rows.settle(latest, metadata, removed);
    List<DataFile> added = rows.kept();
    if (added.isEmpty()
        && removed.isEmpty()
        && summary.isEmpty()
        && latest.snapshot() != null
        && !rows.changesTombstonesOf(latest)) {
      return metadata;
    }
    if (runs != null && !runs.isEmpty() && !added.isEmpty()) {
      metadata = runs.applyTo(latest.withMetadata(metadata));
    }
    Attempt next = new Attempt(latest, metadata);
    try {
      SnapshotUpdate<?> update =
          removed.isEmpty() ? append(next, added) : replace(next, added, removed, latest);
      summary.forEach(update::set);
      rows.summary().forEach(update::set);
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
        removalAtStart = removal.apply(written);
      }
      if (!removalAtStart.hasSameRowsAs(removed) && !Conflicts.onlyMoved(start, latest, removal)) {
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
    Snapshot parent = latest.snapshot();
    RowDelta delta = attempt.table().newRowDelta();
    if (parent != null) {
      delta.validateFromSnapshot(parent.snapshotId());
    }
    added.forEach(delta::addRows);
    removed.applyTo(attempt, delta::removeRows, delta::removeDeletes, delta::addDeletes);
    return delta;
  }
}
