package dev.winnow.reader.parquet;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The bytes of a data file: opened on first use, counted, and named in every error. */
final class FileInput {
  /** Work on a file's bytes, which may fail in any way if they are not what they should be. */
  interface Decoding<T> {
    T run() throws IOException;
  }

  private final Storage storage;
  private final StoredFile file;
  private @Nullable RandomInput input;
  private long bytesRead;

  FileInput(Storage storage, StoredFile file) {
    this.storage = storage;
    this.file = file;
  }

  StoredFile file() {
    return file;
  }

  long bytesRead() {
    return bytesRead;
  }

  int worthwhileGap() {
    return opened().worthwhileGap();
  }

  byte[] read(long position, int length) {
    byte[] bytes = new byte[length];
    read(position, bytes, length);
    return bytes;
  }

  void read(long position, byte[] target, int length) {
    opened().read(position, target, 0, length);
    bytesRead += length;
  }

  /** Reports a decoder's failure as damage. Failures of storage stay what they are. */
  <T> T decode(Decoding<T> decoding) {
    try {
      return decoding.run();
    } catch (DamagedFileException | UncheckedIOException | UnsupportedOperationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException(file.location(), "it is not valid Parquet (" + e + ")", e);
    }
  }

  void check(boolean holds, String problem) {
    if (!holds) {
      throw new DamagedFileException(file.location(), problem);
    }
  }

  UnsupportedOperationException unsupported(String reason) {
    return new UnsupportedOperationException("Cannot read " + file.location() + ": " + reason);
  }

  void close() {
    if (input != null) {
      input.close();
    }
  }

  private RandomInput opened() {
    if (input == null) {
      input = storage.open(file.location());
    }
    return input;
  }
}
