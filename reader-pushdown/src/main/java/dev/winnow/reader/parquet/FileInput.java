package dev.winnow.reader.parquet;

import dev.winnow.format.io.ByteRange;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Fetched;
import dev.winnow.format.io.RandomInput;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes of a data file: opened on first use, counted, and named in every error. */
final class FileInput {
  /** Work on a file's bytes, which may fail in any way if they are not what they should be. */
  interface Decoding<T> {
    T run() throws IOException;
  }

  /** A decoder's own {@link UnsupportedOperationException} names no file, and means damage. */
  private static final class Refusal extends UnsupportedOperationException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  private static final int TAIL_LIMIT = 256 << 10;

  private final Storage storage;
  private final StoredFile file;
  private @Nullable RandomInput input;
  private byte @Nullable [] tail;
  private @Nullable RuntimeException storageFailure;
  private Fetched nearEnd = Fetched.NOTHING;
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
    RandomInput source = opened();
    try {
      source.read(position, target, 0, length);
    } catch (RuntimeException e) {
      storageFailure = e;
      throw e;
    }
    bytesRead += length;
  }

  /** Where requests are dear, one serves the footer and the page tables of all columns. */
  byte[] readNearEnd(long position, int length) {
    long tailStart = tailStart();
    if (position < tailStart) {
      byte[] expected = nearEnd.copy(position, length);
      return expected != null ? expected : read(position, length);
    }
    if (tail == null) {
      tail = read(tailStart, (int) (file.size() - tailStart));
    }
    int start = (int) (position - tailStart);
    return Arrays.copyOfRange(tail, start, start + length);
  }

  private long tailStart() {
    return Math.max(0, file.size() - Math.min(TAIL_LIMIT, worthwhileGap() / 2));
  }

  /** Fetches at once the page tables that the tail of a wide file leaves out. */
  void expectNearEnd(List<ByteRange> ranges) {
    nearEnd = fetch(ranges.stream().filter(range -> range.start() < tailStart()).toList());
  }

  Fetched fetch(List<ByteRange> ranges) {
    if (ranges.isEmpty()) {
      return Fetched.NOTHING;
    }
    Fetched fetched = Fetched.read(opened(), ranges);
    bytesRead += fetched.size();
    return fetched;
  }

  /** Reports a decoder's failure as damage. Failures of storage stay what they are. */
  <T> T decode(Decoding<T> decoding) {
    storageFailure = null;
    try {
      return decoding.run();
    } catch (DamagedFileException | Refusal e) {
      throw e;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      if (storageFailure != null) {
        throw storageFailure;
      }
      throw new DamagedFileException(file.location(), "it is not valid Parquet (" + e + ")", e);
    }
  }

  void check(boolean holds, String problem) {
    if (!holds) {
      throw new DamagedFileException(file.location(), problem);
    }
  }

  UnsupportedOperationException unsupported(String reason) {
    return new Refusal("Cannot read " + file.location() + ": " + reason);
  }

  void close() {
    if (input != null) {
      input.close();
    }
  }

  private RandomInput opened() {
    if (input == null) {
      try {
        input = storage.open(file.location());
      } catch (RuntimeException e) {
        storageFailure = e;
        throw e;
      }
    }
    return input;
  }
}
