package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Folders and small files, on a local disk or behind Hadoop. Failures are unchecked. */
public abstract sealed class FileStore permits LocalStore, HadoopStore {
  /** Something in a folder. A symbolic link to a folder counts as a folder. */
  public record Entry(String name, boolean isFolder) {}

  /** An operation on a file system. */
  interface Action<T extends @Nullable Object> {
    T run() throws IOException;
  }

  public static FileStore of(Storage storage, String location) {
    return Storage.isRemote(location) ? new HadoopStore(storage) : new LocalStore();
  }

  /** Equal in two calls only if the file was not made anew between them; null if there is none. */
  public abstract @Nullable Object identity(String location);

  /** Cheaper than {@link #identity} for a file that is probably not there. */
  public abstract boolean isFile(String location);

  public abstract boolean isFolder(String location);

  /** Whether it is a symbolic link, which may lead out of a table's folder. */
  public abstract boolean isLink(String location);

  /** When a file was last written; null if there is none. */
  public abstract @Nullable Instant modifiedAt(String location);

  /** A whole file, or null if there is none. */
  public abstract byte @Nullable [] read(String location);

  /** What a folder holds; nothing if there is no such folder. */
  public abstract List<Entry> list(String folder);

  /**
   * Refuses a store on which {@link #createAtomically} cannot keep its promise at a location. It
   * may try a file beside that.
   */
  public abstract void requireAtomicCreate(String location);

  /**
   * Makes a file appear whole and durable, unless it exists. Of racing callers at most one gets
   * true. After an exception other than {@link NotCreatedException}, the file may or may not
   * appear.
   */
  public abstract boolean createAtomically(String location, byte[] content);

  /** Creates or replaces a file. A reader may find it missing or short meanwhile. */
  public abstract void overwrite(String location, byte[] content);

  /** Makes a closed file outlast a loss of power, as it must before a commit names it. */
  public abstract void sync(String location);

  public abstract void createFolder(String folder);

  /** Deletes a file, or a folder with all in it, if it exists. Links in it are not followed. */
  public abstract void deleteTree(String location);

  /** Deletes a folder if it holds nothing. */
  public abstract void deleteIfEmpty(String folder);

  /** Whether there is a file at any depth of a folder. */
  public boolean holdsFiles(String folder) {
    return list(folder).stream()
        .anyMatch(entry -> !entry.isFolder() || holdsFiles(folder + "/" + entry.name()));
  }

  static <T extends @Nullable Object> T attempt(String verb, String location, Action<T> action) {
    try {
      return action.run();
    } catch (IOException e) {
      throw failure(verb, location, e);
    }
  }

  /** The same, but null where there is no such file. */
  static <T> @Nullable T ifPresent(String verb, String location, Action<T> action) {
    try {
      return action.run();
    } catch (FileNotFoundException | NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw failure(verb, location, e);
    }
  }

  private static UncheckedIOException failure(String verb, String location, IOException cause) {
    return new UncheckedIOException("Cannot " + verb + " " + location + ": " + cause, cause);
  }

  /** A hidden name beside a location, which no one else uses. */
  static String temporaryBeside(String location) {
    return location.substring(0, location.lastIndexOf('/')) + "/." + UUID.randomUUID() + ".tmp";
  }
}
