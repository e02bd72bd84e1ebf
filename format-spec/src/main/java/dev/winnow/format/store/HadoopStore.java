package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A store behind Hadoop. HDFS never renames onto a file, and S3 can put on a condition. */
final class HadoopStore extends FileStore {
  private static final int REPLACE_ATTEMPTS = 10;
  private static final Set<String> RENAMING_SCHEMES = Set.of("hdfs", "webhdfs", "swebhdfs");

  private final Storage storage;

  HadoopStore(Storage storage) {
    this.storage = storage;
  }

  @Override
  public @Nullable Object identity(String location) {
    FileStatus file = status(location);
    if (file == null) {
      return null;
    }
    String tag = file instanceof EtagSource tagged ? tagged.getEtag() : "";
    return Arrays.asList(tag, file.getModificationTime(), file.getLen());
  }

  /** S3A follows a status call that finds nothing with a listing, but not an open. */
  @Override
  public boolean isFile(String location) {
    Boolean isFile =
        ifPresent(
            "find",
            location,
            () -> {
              FileSystem files = storage.fileSystem(location);
              Path path = new Path(location);
              if (!Storage.isS3(files, path)) {
                return files.getFileStatus(path).isFile();
              }
              files.open(path).close();
              return true;
            });
    return isFile != null && isFile;
  }

  @Override
  public boolean isFolder(String location) {
    FileStatus file = status(location);
    return file != null && file.isDirectory();
  }

  /** Hadoop has symbolic links turned off. */
  @Override
  public boolean isLink(String location) {
    return false;
  }

  @Override
  public @Nullable Instant modifiedAt(String location) {
    FileStatus file = status(location);
    return file == null ? null : Instant.ofEpochMilli(file.getModificationTime());
  }

  @Override
  public byte @Nullable [] read(String location) {
    return ifPresent("read", location, () -> storage.download(location));
  }

  @Override
  public List<Entry> list(String folder) {
    List<Entry> entries =
        ifPresent(
            "list",
            folder,
            () -> {
              FileSystem files = storage.fileSystem(folder);
              Path path = files.makeQualified(new Path(folder));
              // A file lists as itself.
              return Arrays.stream(files.listStatus(path))
                  .filter(entry -> entry.getPath().depth() > path.depth())
                  .map(entry -> new Entry(entry.getPath().getName(), entry.isDirectory()))
                  .toList();
            });
    return entries == null ? List.of() : entries;
  }

  @Override
  public void requireAtomicCreate(String location) {
    try {
      if (!renames(location)) {
        ConditionalPut.require(storage.fileSystem(location), location);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write to " + location + ": " + e, e);
    }
  }

  @Override
  public boolean createAtomically(String location, byte[] content) {
    requireAtomicCreate(location);
    return attempt(
        "create",
        location,
        () -> renames(location) ? rename(location, content) : put(location, content));
  }

  private static boolean renames(String location) {
    return RENAMING_SCHEMES.contains(new Path(location).toUri().getScheme());
  }

  private boolean rename(String location, byte[] content) throws IOException {
    FileSystem files = storage.fileSystem(location);
    Path temporary = writeTemporary(location, content);
    if (files.rename(temporary, new Path(location))) {
      return true;
    }
    // A client that got no answer may have asked again, and been refused for its own success.
    if (!files.delete(temporary, false)) {
      throw new IOException("the rename was refused, and yet its source is gone");
    }
    return false;
  }

  private boolean put(String location, byte[] content) throws IOException {
    ConditionalPut.put(storage.fileSystem(location), location, content);
    return true;
  }

  @Override
  public void overwrite(String location, byte[] content) {
    try {
      if (renames(location)) {
        replace(location, content);
      } else {
        FSDataOutputStreamBuilder<?, ?> create =
            storage.fileSystem(location).createFile(new Path(location));
        try (OutputStream file = create.recursive().opt(Storage.UNCHECKED_CREATE, true).build()) {
          file.write(content);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location + ": " + e, e);
    }
  }

  /** HDFS lets one writer at a time hold a name, and stalls who reads a file that is rewritten. */
  private void replace(String location, byte[] content) throws IOException {
    FileSystem files = storage.fileSystem(location);
    Path temporary = writeTemporary(location, content);
    for (int attempt = 0; attempt < REPLACE_ATTEMPTS; attempt++) {
      files.delete(new Path(location), false);
      if (files.rename(temporary, new Path(location))) {
        return;
      }
    }
    files.delete(temporary, false);
    throw new IOException("other writers keep replacing it");
  }

  private Path writeTemporary(String location, byte[] content) throws IOException {
    Path temporary = new Path(temporaryBeside(location));
    try (FSDataOutputStream file = storage.fileSystem(location).create(temporary, false)) {
      file.write(content);
      file.hsync();
    } catch (IOException e) {
      storage.fileSystem(location).delete(temporary, false);
      throw new NotCreatedException(location, e);
    }
    return temporary;
  }

  /** A closed file is already replicated. */
  @Override
  public void sync(String location) {}

  @Override
  public void createFolder(String folder) {
    attempt("create", folder, () -> storage.fileSystem(folder).mkdirs(new Path(folder)));
  }

  @Override
  public void deleteTree(String location) {
    attempt(
        "delete", location, () -> storage.fileSystem(location).delete(new Path(location), true));
  }

  @Override
  public void deleteIfEmpty(String folder) {
    if (isFolder(folder) && list(folder).isEmpty()) {
      attempt("delete", folder, () -> storage.fileSystem(folder).delete(new Path(folder), false));
    }
  }

  private @Nullable FileStatus status(String location) {
    return ifPresent(
        "find", location, () -> storage.fileSystem(location).getFileStatus(new Path(location)));
  }
}
