package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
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
  private static final String CONDITIONAL_CREATE = "fs.option.create.conditional.overwrite";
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
    try (InputStream file = storage.fileSystem(location).open(new Path(location))) {
      return file.readAllBytes();
    } catch (FileNotFoundException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location, e);
    }
  }

  @Override
  public List<Entry> list(String folder) {
    if (!isFolder(folder)) {
      return List.of();
    }
    return Arrays.stream(
            attempt("list", folder, () -> storage.fileSystem(folder).listStatus(new Path(folder))))
        .map(entry -> new Entry(entry.getPath().getName(), entry.isDirectory()))
        .toList();
  }

  @Override
  public void requireAtomicCreate(String location) {
    if (!renames(location)
        && !attempt(
            "examine",
            location,
            () ->
                storage
                    .fileSystem(location)
                    .hasPathCapability(new Path(location), CONDITIONAL_CREATE))) {
      throw new UnsupportedOperationException(
          "Cannot write to "
              + location
              + ": this store cannot create a file atomically, so racing writers could lose commits."
              + " Keep the table on a local disk, on HDFS, or on s3a:// with fs.s3a.create.conditional.enabled=true");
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
    Path temporary = new Path(temporaryBeside(location));
    try (FSDataOutputStream file = files.create(temporary, false)) {
      file.write(content);
      file.hsync();
    } catch (IOException e) {
      files.delete(temporary, false);
      throw new NotCreatedException(location, e);
    }
    if (files.rename(temporary, new Path(location))) {
      return true;
    }
    files.delete(temporary, false);
    return false;
  }

  /** A lost race is an exception here, because it may be the store's retry of our own request. */
  private boolean put(String location, byte[] content) throws IOException {
    FSDataOutputStreamBuilder<?, ?> create =
        storage.fileSystem(location).createFile(new Path(location));
    try (OutputStream file = create.recursive().must(CONDITIONAL_CREATE, true).build()) {
      file.write(content);
    }
    return true;
  }

  @Override
  public void overwrite(String location, byte[] content) {
    try (OutputStream file = storage.fileSystem(location).create(new Path(location), true)) {
      file.write(content);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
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
    try {
      return storage.fileSystem(location).getFileStatus(new Path(location));
    } catch (FileNotFoundException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot find " + location, e);
    }
  }
}
