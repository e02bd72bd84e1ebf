package dev.winnow.writer.parquet;

import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.PageEntry;
import dev.winnow.format.parquet.Seal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/** Writes all that follows the pages: Parquet's page index, the page tables, seal and footer. */
final class FooterWriter {
  /** In the form that parquet-java must be able to parse before it trusts statistics. */
  private static final String CREATED_BY = "winnow version " + Seal.VERSION + ".0.0 (build 0)";

  private final FileOutput out;
  private final List<Chunk> chunks;
  private final List<ColumnChunk> columns = new ArrayList<>();
  private final ByteArrayOutputStream thrift = new ByteArrayOutputStream();

  FooterWriter(FileOutput out, List<Chunk> chunks, Codec codec) {
    this.out = out;
    this.chunks = chunks;
    chunks.forEach(chunk -> columns.add(new ColumnChunk(0).setMeta_data(chunk.metadata(codec))));
  }

  void write(ParquetSchema schema, int rowCount, String name) throws IOException {
    writePageIndex();
    writePageTables();
    FileMetaData footer = new FileMetaData(1, schema.elements(), rowCount, rowGroups(rowCount));
    footer.setCreated_by(CREATED_BY);
    footer.addToKey_value_metadata(new KeyValue(Seal.VERSION_KEY).setValue(Seal.VERSION));
    footer.addToKey_value_metadata(new KeyValue(Seal.NAME_KEY).setValue(name));
    for (int i = 0; i < schema.leaves().size(); i++) {
      footer.addToColumn_orders(ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()));
    }
    Util.writeFileMetaData(footer, thrift);
    byte[] bytes = thrift.toByteArray();
    out.write(
        ByteBuffer.allocate(Seal.BYTES + bytes.length + 2 * Integer.BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(Seal.MAGIC)
            .putInt(Seal.checksum(bytes, 0, bytes.length))
            .put(bytes)
            .putInt(bytes.length)
            .putInt(Seal.PARQUET_MAGIC)
            .array());
  }

  private void writePageIndex() throws IOException {
    for (int i = 0; i < chunks.size(); i++) {
      ColumnIndex index = chunks.get(i).statistics().columnIndex();
      if (index != null) {
        Util.writeColumnIndex(index, thrift);
        columns.get(i).setColumn_index_offset(out.position()).setColumn_index_length(thrift.size());
        flushThrift();
      }
    }
    for (int i = 0; i < chunks.size(); i++) {
      Util.writeOffsetIndex(chunks.get(i).offsetIndex(), thrift);
      columns.get(i).setOffset_index_offset(out.position()).setOffset_index_length(thrift.size());
      flushThrift();
    }
  }

  private void writePageTables() throws IOException {
    for (int i = 0; i < chunks.size(); i++) {
      byte[] table = PageEntry.encode(chunks.get(i).pages());
      Seal.PageTableLocation location =
          new Seal.PageTableLocation(
              out.position(), table.length, Seal.checksum(table, 0, table.length));
      KeyValue entry = new KeyValue(Seal.PAGE_TABLE_KEY).setValue(location.format());
      columns.get(i).getMeta_data().addToKey_value_metadata(entry);
      out.write(table);
    }
  }

  private List<RowGroup> rowGroups(int rowCount) {
    if (chunks.isEmpty()) {
      return List.of();
    }
    return List.of(
        new RowGroup(columns, chunks.stream().mapToLong(Chunk::size).sum(), rowCount)
            .setFile_offset(chunks.get(0).offset())
            .setTotal_compressed_size(chunks.stream().mapToLong(Chunk::storedSize).sum()));
  }

  private void flushThrift() throws IOException {
    out.write(thrift.toByteArray());
    thrift.reset();
  }
}
