package dev.winnow.format.table;

import dev.winnow.format.io.Storage;
import dev.winnow.format.store.FileStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** A table's folder as a whole: claims an empty one, and deletes it. */
public final class TableFolder {
  private final Storage storage;
  private final FileStore files;
  private final String location;

  /** Tells what a creation that crashed has left behind from a folder of someone else's files. */
  private final String claim;

  public TableFolder(Storage storage, String location) {
    this.storage = storage;
    this.files = FileStore.of(storage, location);
    this.location = location;
    this.claim = location + "/_winnow/claim";
  }

  /** Whether a table is here, or was begun here. */
  public boolean isClaimed() {
    return files.identity(claim) != null;
  }

  void claim() {
    boolean isFile = files.identity(location) != null && !files.isFolder(location);
    // A racing creator's claim is its first file, so it must be looked for last.
    if ((isFile || files.holdsFiles(location)) && !isClaimed()) {
      throw new IllegalArgumentException(
          "Cannot create a table at "
              + location
              + ": it holds files that are not a Winnow table. Choose an empty or new folder");
    }
    try {
      storage.create(claim).close();
    } catch (IOException e) {
      if (!isClaimed()) {
        throw new UncheckedIOException("Cannot create a table at " + location + ": " + e, e);
      }
    }
    try {
      files.requireAtomicCreate(claim);
    } catch (UnsupportedOperationException e) {
      releaseIfUnused();
      throw e;
    }
  }

  void releaseIfUnused() {
    if (!files.holdsFiles(location + "/data") && !files.holdsFiles(location + "/metadata")) {
      files.deleteTree(claim);
      deleteEmptyFolders(location);
    }
  }

  /** Deletes the table's files, and its folder unless someone has put other things there. */
  public void delete() {
    // The table ends before its data does, and the claim lasts until all else is gone.
    new VersionWriter(files, new VersionLog(files, location)).deleteAll();
    LastCheck.forgetAll();
    for (String part : List.of("metadata", "data", "_tombstones", "_winnow")) {
      files.deleteTree(location + "/" + part);
    }
    files.deleteIfEmpty(location);
  }

  /** Deletes metadata files that lie far behind the newest. Every snapshot stays. */
  public void deleteOldVersions() {
    VersionLog log = new VersionLog(files, location);
    VersionLog.Version newest = log.newest(null);
    if (newest != null) {
      new VersionWriter(files, log).deleteOld(newest.number());
    }
  }

  private void deleteEmptyFolders(String folder) {
    files.list(folder).stream()
        .filter(FileStore.Entry::isFolder)
        .forEach(entry -> deleteEmptyFolders(folder + "/" + entry.name()));
    files.deleteIfEmpty(folder);
  }
}
