package dev.winnow.format.store;

import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Puts a checksum over the whole of a manifest or manifest list. Avro's codecs leave out the header
 * and the block counts, so the checksum takes the place of the sync marker, which Avro leaves to
 * the writer's choice: twelve fixed bytes, then the CRC-32C.
 */
final class AvroSeal {
  private static final byte[] MAGIC = HexFormat.of().parseHex("8957494e4e4f57c3a91d5e01");
  private static final int MARKER_BYTES = 16;

  private AvroSeal() {}

  /** Replaces each sync marker of a whole Avro file, which also ends with one. */
  static void seal(String location, byte[] file) {
    byte[] random = Arrays.copyOfRange(file, file.length - MARKER_BYTES, file.length);
    List<Integer> markers = find(file, random);
    markers.forEach(at -> System.arraycopy(MAGIC, 0, file, at, MAGIC.length));
    int checksum = checksum(location, file, markers);
    markers.forEach(at -> ByteBuffer.wrap(file).putInt(at + MAGIC.length, checksum));
  }

  /** Checks a file that was sealed. One that another engine wrote has no seal, and passes. */
  static void verify(String location, byte[] file) {
    if (file.length < MARKER_BYTES) {
      throw new DamagedFileException(location, "it is too short to be an Avro file");
    }
    List<Integer> markers = find(file, MAGIC);
    if (!markers.isEmpty() && markers.get(markers.size() - 1) != file.length - MARKER_BYTES) {
      throw new DamagedFileException(location, "it does not end with its checksum");
    }
    int checksum = checksum(location, file, markers);
    for (int at : markers) {
      if (ByteBuffer.wrap(file).getInt(at + MAGIC.length) != checksum) {
        throw new DamagedFileException(location, "its checksum does not match");
      }
    }
  }

  /** Covers the file's name and every byte that is not in a marker. */
  private static int checksum(String location, byte[] file, List<Integer> markers) {
    CRC32C checksum = new CRC32C();
    checksum.update(Storage.nameOf(location).getBytes(StandardCharsets.UTF_8));
    int from = 0;
    for (int at : markers) {
      checksum.update(file, from, at - from);
      from = at + MARKER_BYTES;
    }
    checksum.update(file, from, file.length - from);
    return (int) checksum.getValue();
  }

  private static List<Integer> find(byte[] file, byte[] prefix) {
    List<Integer> markers = new ArrayList<>();
    int at = 0;
    while (at + MARKER_BYTES <= file.length) {
      if (file[at] == prefix[0]
          && Arrays.equals(file, at, at + prefix.length, prefix, 0, prefix.length)) {
        markers.add(at);
        at += MARKER_BYTES;
      } else {
        at++;
      }
    }
    return markers;
  }
}
