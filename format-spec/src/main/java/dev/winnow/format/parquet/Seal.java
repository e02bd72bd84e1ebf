package dev.winnow.format.parquet;

import dev.winnow.format.layout.DataFileName;
import java.util.zip.CRC32;

/**
 * The chain of checksums in a data file. The seal lies just before the footer and covers it, the
 * footer covers the page tables, and they cover the pages.
 */
public final class Seal {
  /** The magic number, then the footer's checksum. */
  public static final int BYTES = Long.BYTES + Integer.BYTES;

  /** "WINNOWDF", read as a little-endian number. */
  public static final long MAGIC = 0x4644574F4E4E4957L;

  /** "PAR1", with which a Parquet file starts and ends. */
  public static final int PARQUET_MAGIC = 0x31524150;

  public static final String VERSION_KEY = "winnow.version";
  public static final String VERSION = "1";

  /** The footer's key for the name under which the file was written. */
  public static final String NAME_KEY = "winnow.name";

  /** A column chunk's key for its {@link PageTableLocation}. */
  public static final String PAGE_TABLE_KEY = "winnow.pages";

  private static final String MERGED_TOMBSTONES = "/_tombstones/keys-";

  private Seal() {}

  /** Where a column's page table lies, and its checksum. */
  public record PageTableLocation(long offset, int length, int checksum) {
    public static PageTableLocation parse(String text) {
      String[] parts = text.split(",", -1);
      return new PageTableLocation(
          Long.parseLong(parts[0]), Integer.parseInt(parts[1]), Integer.parseUnsignedInt(parts[2]));
    }

    public String format() {
      return offset + "," + length + "," + Integer.toUnsignedString(checksum);
    }
  }

  /** Whether a file's name is one that Winnow gives, so that it must be sealed under that name. */
  public static boolean isRequiredOf(String location) {
    return DataFileName.parse(location) != null
        || location.startsWith(
            MERGED_TOMBSTONES, location.lastIndexOf('/') - "/_tombstones".length());
  }

  /** The CRC-32 that Parquet uses for page bodies. */
  public static int checksum(byte[] bytes, int start, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, start, length);
    return (int) crc.getValue();
  }
}
