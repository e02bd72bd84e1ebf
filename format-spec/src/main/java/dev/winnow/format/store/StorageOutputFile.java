package dev.winnow.format.store;

import dev.winnow.format.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * A file as Iceberg's library writes it: a manifest, a manifest list or deletion vectors. All are
 * small, so each is gathered in memory and stored when it is closed.
 */
record StorageOutputFile(Storage storage, String location) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    return new Gathered();
  }

  /** Iceberg's names are unique, so there is never a file to overwrite. */
  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public InputFile toInputFile() {
    return new StorageInputFile(storage, location);
  }

  private final class Gathered extends PositionOutputStream {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean closed;

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int value) {
      bytes.write(value);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      bytes.write(source, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      byte[] content = bytes.toByteArray();
      if (StorageIO.isManifest(location)) {
        AvroSeal.seal(location, content);
      }
      try (OutputStream file = storage.create(location)) {
        file.write(content);
      }
      FileStore.of(storage, location).sync(location);
    }
  }
}
