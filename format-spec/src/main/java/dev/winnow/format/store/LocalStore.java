package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A local disk. A hard link is the one call that gives a whole file a name only if it is free. */
final class LocalStore extends FileStore {
  @Override
  public @Nullable Object identity(String location) {
    Path path = path(location);
    // Most probes are for a file that is not there, and an exception would cost more than they do.
    if (!path.toFile().exists()) {
      return null;
    }
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return Arrays.asList(file.fileKey(), file.lastModifiedTime(), file.size());
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot find " + location, e);
    }
  }

  @Override
  public boolean isFile(String location) {
    return path(location).toFile().isFile();
  }

  @Override
  public boolean isFolder(String location) {
    return Files.isDirectory(path(location));
  }

  @Override
  public boolean isLink(String location) {
    return Files.isSymbolicLink(path(location));
  }

  @Override
  public @Nullable Instant modifiedAt(String location) {
    return ifPresent("find", location, () -> Files.getLastModifiedTime(path(location)).toInstant());
  }

  @Override
  public byte @Nullable [] read(String location) {
    return path(location).toFile().exists()
        ? ifPresent("read", location, () -> Files.readAllBytes(path(location)))
        : null;
  }

  @Override
  public List<Entry> list(String folder) {
    if (!isFolder(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(path(folder))) {
      return entries
          .map(entry -> new Entry(entry.getFileName().toString(), Files.isDirectory(entry)))
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + folder, e);
    }
  }

  @Override
  public void requireAtomicCreate(String location) {}

  @Override
  public boolean createAtomically(String location, byte[] content) {
    Path target = path(location);
    Path folder = Objects.requireNonNull(target.getParent());
    Path temporary = path(temporaryBeside(location));
    return attempt(
        "create",
        location,
        () -> {
          Files.createDirectories(folder);
          try {
            stage(location, temporary, content);
            Files.createLink(target, temporary);
          } catch (FileAlreadyExistsException e) {
            // NFS may send a request again whose answer was lost, and a winner's file may be gone.
            if (!Boolean.TRUE.equals(
                ifPresent("find", location, () -> Files.isSameFile(target, temporary)))) {
              return false;
            }
          } finally {
            Files.deleteIfExists(temporary);
          }
          sync(folder);
          return true;
        });
  }

  private static void stage(String location, Path temporary, byte[] content) {
    try {
      sync(Files.write(temporary, content, StandardOpenOption.CREATE_NEW));
    } catch (IOException e) {
      throw new NotCreatedException(location, e);
    }
  }

  @Override
  public void overwrite(String location, byte[] content) {
    Path temporary = path(temporaryBeside(location));
    attempt(
        "write",
        location,
        () -> {
          Files.createDirectories(temporary.getParent());
          return Files.move(
              Files.write(temporary, content), path(location), StandardCopyOption.ATOMIC_MOVE);
        });
  }

  @Override
  public void sync(String location) {
    try {
      sync(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
  }

  @Override
  public void createFolder(String folder) {
    attempt("create", folder, () -> Files.createDirectories(path(folder)));
  }

  @Override
  public void deleteTree(String location) {
    if (!isLink(location)) {
      list(location).forEach(entry -> deleteTree(location + "/" + entry.name()));
    }
    attempt("delete", location, () -> Files.deleteIfExists(path(location)));
  }

  @Override
  public void deleteIfEmpty(String folder) {
    attempt(
        "delete",
        folder,
        () -> {
          try {
            return Files.isDirectory(path(folder), LinkOption.NOFOLLOW_LINKS)
                && Files.deleteIfExists(path(folder));
          } catch (DirectoryNotEmptyException e) {
            return false;
          }
        });
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  private static Path path(String location) {
    return Objects.requireNonNull(Storage.localPath(location));
  }
}
