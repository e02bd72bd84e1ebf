package dev.winnow.format.table;

import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** A table whose commits every process sees. */
final class PublishedTable extends StoredTable {
  private record Head(VersionLog.Version file, TableVersion version) {}

  private final VersionLog log;
  private final VersionWriter writer;
  private final LastCheck lastCheck = new LastCheck();
  private volatile @Nullable Head head;

  PublishedTable(Storage storage, String location) {
    super(storage, location);
    FileStore files = FileStore.of(storage, location);
    this.log = new VersionLog(files, location);
    this.writer = new VersionWriter(files, log);
  }

  @Override
  public @Nullable TableVersion find() {
    Head known = head;
    long start = System.nanoTime();
    VersionLog.Version newest = log.newestToRead(known == null ? null : known.file());
    if (known != null && known.file().equals(newest)) {
      lastCheck.passed(start);
      return known.version();
    }
    Head loaded = reload(known, newest);
    return loaded == null ? null : loaded.version();
  }

  @Override
  public @Nullable TableVersion findAgain() {
    Head known = head;
    return known != null && Storage.isRemote(location()) && lastCheck.holds()
        ? known.version()
        : find();
  }

  @Override
  public boolean exists() {
    Head known = head;
    return log.newestToRead(known == null ? null : known.file()) != null;
  }

  private @Nullable Head reload() {
    Head known = head;
    return reload(known, log.newest(known == null ? null : known.file()));
  }

  /**
   * Under a lock, so that each version is parsed once and the head never moves back.
   *
   * @param seen the newest version that the caller found, while the head was the other argument
   */
  @SuppressWarnings("ReferenceEquality")
  private synchronized @Nullable Head reload(
      @Nullable Head before, VersionLog.@Nullable Version seen) {
    for (boolean isSeen = head == before; ; isSeen = false) {
      Head known = head;
      VersionLog.Version newest = isSeen ? seen : log.newest(known == null ? null : known.file());
      if (newest == null) {
        head = null;
        return null;
      }
      if (known != null && known.file().equals(newest)) {
        return known;
      }
      TableMetadata metadata = log.read(newest);
      if (metadata != null) {
        requireUnmoved(metadata.location());
        head = new Head(newest, new TableVersion(storage(), location(), metadata));
        return head;
      }
    }
  }

  /**
   * A link or another spelling of the path is fine, while the files are where they were written.
   */
  private void requireUnmoved(String origin) {
    if (!origin.equals(location()) && !FileStore.of(storage(), origin).isFolder(origin)) {
      throw new IllegalStateException(
          "The table at %s was made at %s, and its metadata holds absolute paths; move it back, and copy it with CREATE TABLE ... LOCATION ... AS SELECT"
              .formatted(location(), origin));
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Each version is parsed once.
  void commit(@Nullable TableMetadata base, TableMetadata updated) {
    Head known = base == null ? reload() : head;
    if (base != (known == null ? null : known.version().metadata())) {
      throw new CommitFailedException("Another writer changed %s first", location());
    }
    FormatVersion.requireSupported(location(), updated.properties());
    if (base != updated) {
      try {
        writer.append(known == null ? null : known.file(), updated);
      } catch (CommitFailedException e) {
        forget(known);
        throw e;
      } finally {
        LastCheck.forgetAll();
      }
    }
  }

  /** The next look starts from the hint, in case a missing version hides the newer ones. */
  @SuppressWarnings("ReferenceEquality")
  private synchronized void forget(@Nullable Head stale) {
    if (head == stale) {
      head = null;
    }
  }
}
