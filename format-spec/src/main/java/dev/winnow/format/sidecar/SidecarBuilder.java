package dev.winnow.format.sidecar;

import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers parts in memory, and writes them as one sidecar. */
public final class SidecarBuilder {
  private static final int BUFFER_BYTES = 256 << 10;

  private final Map<String, PartBuilder> parts = new LinkedHashMap<>();

  public boolean has(String key) {
    return parts.containsKey(key);
  }

  public void add(String key, PartBuilder part) {
    parts.put(key, part);
  }

  /** Creates the file, and returns its size. */
  public long write(Storage storage, String location, StoredFile owner) {
    ByteSink directory = new ByteSink();
    directory.writeString(owner.name());
    directory.writeVarint(owner.size());
    directory.writeVarint(owner.rowCount());
    directory.writeVarint(parts.size());
    List<byte[]> pieces = new ArrayList<>();
    parts.forEach(
        (key, part) -> {
          byte[] front = part.front();
          directory.writeString(key);
          directory.writeVarint(front.length + lengthOf(part.blocks()));
          directory.writeVarint(front.length);
          directory.writeInt(Directory.checksum(front));
          pieces.add(front);
          pieces.addAll(part.blocks());
        });
    ByteSink start = new ByteSink();
    start.writeInt(Directory.MAGIC);
    start.writeInt(Directory.VERSION);
    start.writeInt(directory.size());
    start.writeInt(Directory.checksum(directory.toByteArray()));
    start.write(directory);
    pieces.add(0, start.toByteArray());
    try (OutputStream output = new BufferedOutputStream(storage.create(location), BUFFER_BYTES)) {
      for (byte[] piece : pieces) {
        output.write(piece);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
    return lengthOf(pieces);
  }

  private static long lengthOf(List<byte[]> pieces) {
    return pieces.stream().mapToLong(piece -> piece.length).sum();
  }
}
