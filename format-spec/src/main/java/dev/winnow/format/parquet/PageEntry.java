package dev.winnow.format.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * One line of a column's page table, which tells where pages lie and what they hold without their
 * Thrift headers. Pages follow each other with no gap.
 *
 * @param storedSize of the body, as compressed
 * @param size of the body, uncompressed
 * @param rowCount zero for the dictionary page, which comes first
 * @param valueCount with nulls and empty lists
 * @param checksum of the header and the stored body
 */
public record PageEntry(
    int headerSize, int storedSize, int size, int rowCount, int valueCount, int checksum) {
  private static final int BYTES = 6 * Integer.BYTES;

  public static byte[] encode(List<PageEntry> table) {
    ByteBuffer out = ByteBuffer.allocate(table.size() * BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (PageEntry page : table) {
      out.putInt(page.headerSize).putInt(page.storedSize).putInt(page.size);
      out.putInt(page.rowCount).putInt(page.valueCount).putInt(page.checksum);
    }
    return out.array();
  }

  public static List<PageEntry> decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    List<PageEntry> table = new ArrayList<>(bytes.length / BYTES);
    while (in.hasRemaining()) {
      table.add(
          new PageEntry(
              in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getInt()));
    }
    return table;
  }
}
