package dev.winnow.format.sidecar;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sidecar through the shared cache, and opens the file only for what is not cached. Any
 * fault is a {@link DamagedFileException} or an {@code UncheckedIOException}. Not thread-safe.
 */
public final class Sidecar implements AutoCloseable {
  private record DirectoryKey(String location, StoredFile owner) {}

  private final Storage storage;
  private final String location;
  private final StoredFile owner;
  private @Nullable RandomInput input;
  private @Nullable Directory directory;
  private byte[] window = new byte[0];
  private long windowStart;
  private long bytesRead;

  /** The sidecar at a location, which must have been written for this very owner. */
  public Sidecar(Storage storage, String location, StoredFile owner) {
    this.storage = storage;
    this.location = location;
    this.owner = owner;
  }

  public String location() {
    return location;
  }

  public @Nullable Part part(String key) {
    if (directory == null) {
      directory =
          SharedCache.get(
              new DirectoryKey(location, owner), this::readDirectory, Directory::retainedBytes);
    }
    Directory.Entry entry = directory.entries().get(key);
    return entry == null ? null : new Part(this, entry);
  }

  /** Reads every byte from storage, whatever is cached, and throws if any is damaged. */
  public void verify() {
    readDirectory().entries().values().forEach(entry -> new Part(this, entry).verify());
  }

  /** The bytes of parts that came from storage rather than from the cache. */
  public long bytesRead() {
    return bytesRead;
  }

  /** Verified bytes of a part. A reader that walks through a part gets it in few requests. */
  byte[] read(Directory.Entry part, long position, int length, int checksum) {
    long windowEnd = windowStart + window.length;
    if (position < windowStart || position + length > windowEnd) {
      boolean isWalking = position >= windowStart && position <= windowEnd;
      long ahead = Math.min(input().worthwhileGap(), part.offset() + part.length() - position);
      window = input().read(position, isWalking ? (int) Math.max(length, ahead) : length);
      windowStart = position;
      bytesRead += window.length;
    }
    int start = (int) (position - windowStart);
    byte[] bytes =
        length == window.length ? window : Arrays.copyOfRange(window, start, start + length);
    if (Directory.checksum(bytes) != checksum) {
      throw new DamagedFileException(
          location, "the " + length + " bytes at " + position + " fail their checksum");
    }
    return bytes;
  }

  Directory readDirectory() {
    return Directory.read(input(), location, owner);
  }

  private RandomInput input() {
    if (input == null) {
      input = storage.open(location);
    }
    return input;
  }

  @Override
  public void close() {
    if (input != null) {
      input.close();
      input = null;
    }
  }
}
