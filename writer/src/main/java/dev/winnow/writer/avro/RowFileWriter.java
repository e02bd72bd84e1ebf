package dev.winnow.writer.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.avro.AvroOutput;
import dev.winnow.format.avro.BlockCodec;
import dev.winnow.format.avro.BlockTable;
import dev.winnow.format.avro.RowFileHeader;
import dev.winnow.format.io.Storage;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;

/** Writes a whole row file. Its blocks wait in memory, since the header lists them. */
public final class RowFileWriter {
  private static final int BUFFER_BYTES = 256 << 10;

  private final BlockCodec codec;
  private final List<byte[]> blocks = new ArrayList<>();
  private final List<BlockTable.Entry> entries = new ArrayList<>();

  private RowFileWriter(BlockCodec codec) {
    this.codec = codec;
  }

  /**
   * Returns the file's size. After a failure the caller deletes the file.
   *
   * @param dataFileName the file's own name or, for a sidecar, that of its data file
   * @param columns one for each top-level field of the schema, in their final order
   */
  public static long write(
      Storage storage,
      String location,
      String dataFileName,
      Schema schema,
      List<Vector> columns,
      BlockCodec codec) {
    RowFileWriter writer = new RowFileWriter(codec);
    try (OutputStream out = new BufferedOutputStream(storage.create(location), BUFFER_BYTES)) {
      writer.encode(schema, new StructVector(columns.get(0).size(), null, columns));
      byte[] header = RowFileHeader.encode(dataFileName, schema, codec, writer.entries);
      out.write(header);
      for (byte[] block : writer.blocks) {
        out.write(block);
        out.write(header, header.length - RowFileHeader.MARKER_BYTES, RowFileHeader.MARKER_BYTES);
      }
      return header.length + writer.entries.stream().mapToLong(BlockTable.Entry::length).sum();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
  }

  private void encode(Schema schema, StructVector rows) throws IOException {
    FieldEncoder encoder = new FieldEncoder(AvroField.rowOf(schema), rows);
    ByteSink block = new ByteSink();
    for (int row = 0, first = 0; row < rows.size(); ) {
      encoder.write(row++, block);
      if (block.size() >= BlockTable.BLOCK_BYTES || row == rows.size()) {
        add(block.toByteArray(), row - first);
        block.truncate(0);
        first = row;
      }
    }
  }

  private void add(byte[] rows, int count) throws IOException {
    byte[] compressed = codec.compress(rows);
    ByteSink sink = new ByteSink();
    AvroOutput.writeLong(sink, count);
    AvroOutput.writeBytes(sink, compressed, 0, compressed.length);
    byte[] block = sink.toByteArray();
    blocks.add(block);
    entries.add(
        new BlockTable.Entry(
            count,
            block.length + RowFileHeader.MARKER_BYTES,
            rows.length,
            BlockTable.checksumOf(block, 0, block.length)));
  }
}
