package dev.winnow.format.table;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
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
      target.commit(base == null ? null : base.metadata(), draft.metadata());
    } catch (CommitFailedException e) {
      mayBePublished = false;
      throw new CommitFailedException(
          e,
          "Another writer %s the table at %s meanwhile, so nothing was committed; run the statement again",
          base == null ? "created" : "changed",
          location());
    }
  }

  /** Gives up a draft that was not published, and frees a folder that it alone had claimed. */
  public void discard() {
    if (!mayBePublished && base == null) {
      new TableFolder(storage(), location()).releaseIfUnused();
    }
  }
}
