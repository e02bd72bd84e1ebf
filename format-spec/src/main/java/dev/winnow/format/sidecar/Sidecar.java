package dev.winnow.format.sidecar;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Fetched;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sidecar through the shared cache, and opens the file only for what is not cached. Any
 * fault is a {@link DamagedFileException} or an {@code UncheckedIOException}. Not thread-safe.
 */
public final class Sidecar implements AutoCloseable {
  /** From a remote store, fewer bytes than this come no sooner. */
  private static final int LEAST_REMOTE_READ = 64 << 10;

  private static final long MOST_AHEAD = 8 << 20;

  private record DirectoryKey(String location, StoredFile owner) {}

  private final Storage storage;
  private final String location;
  private final StoredFile owner;
  private @Nullable RandomInput input;
  private @Nullable Directory directory;
  private @Nullable RuntimeException failure;
  private byte[] window = new byte[0];
  private long windowStart;
  private Fetched fetched = Fetched.NOTHING;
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
    if (failure != null) {
      throw failure;
    } else if (directory == null) {
      try {
        directory =
            SharedCache.get(
                new DirectoryKey(location, owner),
                () -> decode(this::readDirectory),
                Directory::retainedBytes);
      } catch (DamagedFileException | UncheckedIOException e) {
        // Each index of the file would go to storage again.
        failure = e;
        throw e;
      }
    }
    Directory.Entry entry = directory.entries().get(key);
    return entry == null ? null : new Part(this, entry);
  }

  /** Reads every byte from storage, whatever is cached, and throws if any is damaged. */
  public void verify() {
    decode(
        () -> {
          readDirectory().entries().values().forEach(entry -> new Part(this, entry).verify());
          return true;
        });
  }

  /**
   * Does work on this sidecar's parts. Bytes that pass their checksum and make no sense are damage.
   */
  public <T extends @Nullable Object> T decode(Supplier<T> work) {
    try {
      return work.get();
    } catch (DamagedFileException | UncheckedIOException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new DamagedFileException(location, "it cannot be decoded (" + e + ")", e);
    }
  }

  /** The bytes of parts that came from storage rather than from the cache. */
  public long bytesRead() {
    return bytesRead;
  }

  /** Verified bytes of a part. A reader that walks through a part gets it in few requests. */
  byte[] read(Directory.Entry part, long position, int length, int checksum) {
    byte[] bytes = fetched.copy(position, length);
    if (bytes == null) {
      bytes = throughWindow(position, length, part.offset() + part.length());
    }
    if (Directory.checksum(bytes) != checksum) {
      throw new DamagedFileException(
          location, "the " + length + " bytes at " + position + " fail their checksum");
    }
    return bytes;
  }

  private byte[] throughWindow(long position, int length, long partEnd) {
    long windowEnd = windowStart + window.length;
    if (position < windowStart || position + length > windowEnd) {
      boolean isWalking = position >= windowStart && position <= windowEnd;
      int ahead = isWalking ? input().worthwhileGap() : isRemote() ? LEAST_REMOTE_READ : 0;
      window = input().read(position, (int) Math.max(length, Math.min(ahead, partEnd - position)));
      windowStart = position;
      bytesRead += window.length;
    }
    int start = (int) (position - windowStart);
    return length == window.length ? window : Arrays.copyOfRange(window, start, start + length);
  }

  boolean isRemote() {
    return Storage.isRemote(location);
  }

  /** Reads at once what is about to be asked for piece by piece, as far as a few megabytes go. */
  void prefetch(List<ByteRange> ranges) {
    List<ByteRange> wanted = new ArrayList<>();
    long bytes = 0;
    for (ByteRange request : Fetched.join(ranges)) {
      boolean isHere =
          request.start() >= windowStart && request.end() <= windowStart + window.length;
      bytes += isHere ? 0 : request.length();
      if (!isHere && bytes <= MOST_AHEAD) {
        wanted.add(request);
      }
    }
    fetched = Fetched.read(input(), wanted);
    bytesRead += fetched.size();
  }

  Directory readDirectory() {
    if (!isRemote()) {
      return Directory.read(input()::read, location, owner);
    }
    if (windowStart > 0 || window.length == 0) {
      window = input().readUpTo(0, LEAST_REMOTE_READ);
      windowStart = 0;
    }
    return Directory.read(
        (position, length) -> throughWindow(position, length, position), location, owner);
  }

  private RandomInput input() {
    if (input == null) {
      input = storage.open(location);
    }
    return input;
  }

  @Override
  public void close() {
    fetched = Fetched.NOTHING;
    if (input != null) {
      input.close();
      input = null;
    }
  }
}
