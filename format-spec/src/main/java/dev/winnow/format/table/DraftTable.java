package dev.winnow.format.table;

import dev.winnow.format.layout.Layouts;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * A new or replaced table that takes commits in memory, and shows them all at once when it is
 * published.
 */
public final class DraftTable extends StoredTable {
  private final StoredTable target;
  private final @Nullable TableVersion base;
  private volatile TableVersion draft;
  private volatile boolean mayBePublished;

  DraftTable(StoredTable target, @Nullable TableVersion base, TableVersion draft) {
    super(target.storage(), target.location());
    this.target = target;
    this.base = base;
    this.draft = draft;
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public TableVersion find() {
    return draft;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Iceberg's metadata has no other equality.
  synchronized void commit(@Nullable TableMetadata from, TableMetadata updated) {
    if (from != draft.metadata()) {
      throw new CommitFailedException("Another writer changed %s first", location());
    }
    draft = new TableVersion(storage(), location(), updated);
  }

  /** Commits the draft, unless another writer has created or changed the table since it began. */
  public void publish() {
    mayBePublished = true;
    try {
      if (base == null) {
        target.commit(null, draft.metadata());
      } else {
        replace(base);
      }
    } catch (CommitFailedException e) {
      mayBePublished = false;
      throw new CommitFailedException(
          e,
          "Another writer %s the table at %s meanwhile, so nothing was committed; run the statement again",
          base == null ? "created" : "changed",
          location());
    } catch (RuntimeException e) {
      mayBePublished = e instanceof CommitStateUnknownException;
      throw e;
    }
  }

  /** Compactions that came meanwhile changed no row, so their snapshots are simply left out. */
  private void replace(TableVersion old) {
    for (TableMetadata from = old.metadata(); ; ) {
      try {
        target.commit(from, draft.metadata());
        return;
      } catch (CommitFailedException e) {
        TableVersion latest = target.find();
        if (latest == null || !isCompactionOf(from, latest.metadata())) {
          throw e;
        }
        from = latest.metadata();
      }
    }
  }

  private static boolean isCompactionOf(TableMetadata earlier, TableMetadata later) {
    List<Snapshot> added =
        later.snapshots().stream()
            .filter(snapshot -> earlier.snapshot(snapshot.snapshotId()) == null)
            .toList();
    Snapshot first = later.currentSnapshot();
    while (first != null && added.contains(first) && first.parentId() != null) {
      first = later.snapshot(first.parentId());
    }
    return later.uuid().equals(earlier.uuid())
        && !added.isEmpty()
        && added.stream().allMatch(snapshot -> DataOperations.REPLACE.equals(snapshot.operation()))
        && later.snapshots().size() == earlier.snapshots().size() + added.size()
        && Objects.equals(first, earlier.currentSnapshot())
        && later.currentSchemaId() == earlier.currentSchemaId()
        && later.refs().keySet().equals(earlier.refs().keySet())
        && Objects.equals(
            later.properties().get(Layouts.PROPERTY), earlier.properties().get(Layouts.PROPERTY));
  }

  /** Gives up a draft that was not published, and frees a folder that it alone had claimed. */
  public void discard() {
    if (!mayBePublished && base == null) {
      new TableFolder(storage(), location()).releaseIfUnused();
    }
  }
}
