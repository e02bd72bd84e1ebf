package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.Seal;

/** A file's serialised footer, checked against its seal if the file is Winnow's. */
record FooterBytes(byte[] bytes, boolean isSealed) {
  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  /** A file with a name of ours must have a seal: damage must not pass it off as a foreign one. */
  static FooterBytes read(FileInput input, boolean mustBeSealed) {
    long size = input.file().size();
    input.check(size > Seal.BYTES + TRAILER_BYTES, "it is too short for a Parquet file");
    byte[] trailer = input.readNearEnd(size - TRAILER_BYTES, TRAILER_BYTES);
    input.check(
        LittleEndian.getInt(trailer, Integer.BYTES) == Seal.PARQUET_MAGIC,
        "it does not end as an unencrypted Parquet file does");
    int length = LittleEndian.getInt(trailer, 0);
    long start = size - TRAILER_BYTES - length;
    input.check(length > 0 && start >= Integer.BYTES, "its footer's length is wrong");
    byte[] seal = input.readNearEnd(Math.max(0, start - Seal.BYTES), Seal.BYTES);
    boolean isSealed = LittleEndian.getLong(seal, 0) == Seal.MAGIC;
    input.check(isSealed || !mustBeSealed, "its footer has no seal");
    byte[] bytes = input.readNearEnd(start, length);
    input.check(
        !isSealed || LittleEndian.getInt(seal, Long.BYTES) == Seal.checksum(bytes, 0, length),
        "its footer fails its checksum");
    return new FooterBytes(bytes, isSealed);
  }
}
