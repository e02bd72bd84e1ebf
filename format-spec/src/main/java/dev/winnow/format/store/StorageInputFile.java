package dev.winnow.format.store;

import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.Storage;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A file as Iceberg's library reads it. A manifest is fetched whole, once, and checked first. */
final class StorageInputFile implements InputFile {
  private final Storage storage;
  private final String location;
  private byte @Nullable [] manifest;

  StorageInputFile(Storage storage, String location) {
    this.storage = storage;
    this.location = location;
  }

  @Override
  public long getLength() {
    return StorageIO.isManifest(location) ? manifest().length : storage.size(location);
  }

  @Override
  public SeekableInputStream newStream() {
    if (StorageIO.isManifest(location)) {
      byte[] bytes = manifest();
      return new Cursor(
          bytes.length,
          (at, target, offset, length) -> System.arraycopy(bytes, (int) at, target, offset, length),
          () -> {});
    }
    long length = getLength();
    RandomInput input = storage.open(location);
    return new Cursor(length, input::read, input::close);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    return FileStore.of(storage, location).identity(location) != null;
  }

  private byte[] manifest() {
    if (manifest == null) {
      byte[] bytes = FileStore.of(storage, location).read(location);
      if (bytes == null) {
        throw new NotFoundException("%s is missing", location);
      }
      AvroSeal.verify(location, bytes);
      manifest = bytes;
    }
    return manifest;
  }

  private interface Source {
    void read(long position, byte[] target, int offset, int length);
  }

  private static final class Cursor extends SeekableInputStream {
    private final long end;
    private final Source source;
    private final Runnable release;
    private long position;

    Cursor(long end, Source source, Runnable release) {
      this.end = end;
      this.source = source;
      this.release = release;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      if (position >= end) {
        return length == 0 ? 0 : -1;
      }
      int count = (int) Math.min(length, end - position);
      source.read(position, target, offset, count);
      position += count;
      return count;
    }

    @Override
    public void close() {
      release.run();
    }
  }
}
