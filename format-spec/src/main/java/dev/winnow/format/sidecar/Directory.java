package dev.winnow.format.sidecar;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32C;

/** The start of a sidecar: whose it is, and where its parts are. */
record Directory(Map<String, Entry> entries) {
  /** Magic, version, and the length and checksum of the list of parts. */
  static final int HEADER_BYTES = 16;

  /** "WNSC" as a little-endian int. */
  static final int MAGIC = 0x43534e57;

  static final int VERSION = 1;

  /** Far above any real list of parts; it keeps a damaged length from exhausting the heap. */
  private static final int MAX_BYTES = 64 << 20;

  /** Where a part is. The checksum covers its front, which holds those of its blocks. */
  record Entry(String location, long offset, long length, int frontLength, int checksum) {}

  static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  /** Gives so many bytes from a position. */
  interface Input {
    byte[] read(long position, int length);
  }

  static Directory read(Input input, String location, StoredFile owner) {
    ByteSource header = new ByteSource(input.read(0, HEADER_BYTES), 0);
    if (header.readInt() != MAGIC) {
      throw new DamagedFileException(location, "it does not start like a Winnow sidecar");
    }
    int version = header.readInt();
    if (version != VERSION) {
      throw new DamagedFileException(
          location,
          "it says it has sidecar version %d, and this release of Winnow reads version %d"
              .formatted(version, VERSION));
    }
    int length = header.readInt();
    if (length < 0 || length > MAX_BYTES) {
      throw new DamagedFileException(location, "its directory has an impossible length");
    }
    byte[] bytes = input.read(HEADER_BYTES, length);
    if (checksum(bytes) != header.readInt()) {
      throw new DamagedFileException(location, "its directory fails its checksum");
    }
    ByteSource source = new ByteSource(bytes, 0);
    String name = source.readString();
    if (!name.equals(owner.name())
        || source.readVarint() != owner.size()
        || source.readVarint() != owner.rowCount()) {
      throw new DamagedFileException(location, "it was written for another file, " + name);
    }
    Map<String, Entry> entries = new HashMap<>();
    long offset = HEADER_BYTES + (long) length;
    for (int left = source.readCount(); left > 0; left--) {
      String key = source.readString();
      Entry entry =
          new Entry(location, offset, source.readVarint(), source.readCount(), source.readInt());
      entries.put(key, entry);
      offset += entry.length();
    }
    return new Directory(entries);
  }

  long retainedBytes() {
    return entries.keySet().stream().mapToLong(key -> 128L + key.length()).sum();
  }
}
