package dev.winnow.reader.parquet;

import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.Seal;
import java.util.Arrays;

/** A file's serialised footer, checked against its seal if the file is Winnow's. */
record FooterBytes(byte[] bytes, boolean isSealed) {
  /** Enough for the footer of about a hundred columns. */
  private static final int TAIL_BYTES = 16 << 10;

  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  /** A file with a name of ours must have a seal: damage must not pass it off as a foreign one. */
  static FooterBytes read(FileInput input, boolean mustBeSealed) {
    long size = input.file().size();
    input.check(size > Seal.BYTES + TRAILER_BYTES, "it is too short for a Parquet file");
    int tailLength = (int) Math.min(size, Math.min(TAIL_BYTES, input.worthwhileGap() / 2));
    byte[] tail = input.read(size - tailLength, tailLength);
    input.check(
        LittleEndian.getInt(tail, tailLength - Integer.BYTES) == Seal.PARQUET_MAGIC,
        "it does not end as an unencrypted Parquet file does");
    int length = LittleEndian.getInt(tail, tailLength - TRAILER_BYTES);
    long start = size - TRAILER_BYTES - length;
    input.check(length > 0 && start >= Integer.BYTES, "its footer's length is wrong");
    byte[] seal = part(input, tail, Math.max(0, start - Seal.BYTES), Seal.BYTES);
    boolean isSealed = LittleEndian.getLong(seal, 0) == Seal.MAGIC;
    input.check(isSealed || !mustBeSealed, "its footer has no seal");
    byte[] bytes = part(input, tail, start, length);
    input.check(
        !isSealed || LittleEndian.getInt(seal, Long.BYTES) == Seal.checksum(bytes, 0, length),
        "its footer fails its checksum");
    return new FooterBytes(bytes, isSealed);
  }

  private static byte[] part(FileInput input, byte[] tail, long position, int length) {
    long inTail = position - (input.file().size() - tail.length);
    return inTail < 0
        ? input.read(position, length)
        : Arrays.copyOfRange(tail, (int) inTail, (int) inTail + length);
  }
}
