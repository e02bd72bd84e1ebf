package dev.winnow.spark.fuzz;

import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.PageEntry;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.sidecar.ByteSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Util;

/** Makes the checksums of changed files right again, as far as the files can be followed. */
final class Checksums {
  private static final int SIDECAR_HEADER_BYTES = 16;

  private Checksums() {}

  static byte[] ofSidecar(byte[] input) {
    byte[] file = input.clone();
    if (file.length < SIDECAR_HEADER_BYTES) {
      return file;
    }
    int length = LittleEndian.getInt(file, 8);
    attempt(
        () -> {
          ByteSource directory = new ByteSource(file, SIDECAR_HEADER_BYTES);
          directory.readString();
          directory.readVarint();
          directory.readVarint();
          int offset = SIDECAR_HEADER_BYTES + length;
          for (int left = directory.readCount(); left > 0; left--) {
            directory.readString();
            int start = offset;
            offset += directory.readCount();
            int frontLength = directory.readCount();
            attempt(() -> sealBlocks(file, start, frontLength));
            putCrc32c(file, directory.position(), start, frontLength);
            directory.readInt();
          }
        });
    attempt(() -> putCrc32c(file, 12, SIDECAR_HEADER_BYTES, length));
    return file;
  }

  private static void sealBlocks(byte[] file, int start, int frontLength) {
    ByteSource front = new ByteSource(file, start);
    int offset = start + frontLength;
    for (int left = front.readCount(); left > 0; left--) {
      int length = front.readCount();
      putCrc32c(file, front.position(), offset, length);
      front.readInt();
      offset += length;
    }
  }

  private static void putCrc32c(byte[] file, int at, int start, int length) {
    LittleEndian.putInt(file, at, BlockTable.checksumOf(file, start, length));
  }

  /** A data file of Winnow's, from changed pages and page tables and the footer that it had. */
  static byte[] ofDataFile(byte[] body, FileMetaData original) throws IOException {
    byte[] pages = body.clone();
    FileMetaData footer = original.deepCopy();
    for (ColumnChunk column : footer.getRow_groups().get(0).getColumns()) {
      attempt(() -> sealPages(pages, column.getMeta_data()));
    }
    ByteArrayOutputStream thrift = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, thrift);
    return ByteBuffer.allocate(pages.length + Seal.BYTES + thrift.size() + 2 * Integer.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(pages)
        .putLong(Seal.MAGIC)
        .putInt(Seal.checksum(thrift.toByteArray(), 0, thrift.size()))
        .put(thrift.toByteArray())
        .putInt(thrift.size())
        .putInt(Seal.PARQUET_MAGIC)
        .array();
  }

  private static void sealPages(byte[] file, ColumnMetaData column) {
    KeyValue entry = column.getKey_value_metadata().get(0);
    Seal.PageTableLocation table = Seal.PageTableLocation.parse(entry.getValue());
    int start = (int) table.offset();
    List<PageEntry> pages =
        PageEntry.decode(Arrays.copyOfRange(file, start, start + table.length()));
    attempt(
        () -> {
          long dictionary = column.getDictionary_page_offset();
          int offset = (int) (dictionary > 0 ? dictionary : column.getData_page_offset());
          for (int i = 0; i < pages.size(); i++) {
            int length = pages.get(i).headerSize() + pages.get(i).storedSize();
            int end = start + (i + 1) * table.length() / pages.size();
            LittleEndian.putInt(file, end - Integer.BYTES, Seal.checksum(file, offset, length));
            offset += length;
          }
        });
    int checksum = Seal.checksum(file, start, table.length());
    entry.setValue(new Seal.PageTableLocation(start, table.length(), checksum).format());
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
      // Where a length leads out of the file, the parser must cope with what is left.
    }
  }
}
