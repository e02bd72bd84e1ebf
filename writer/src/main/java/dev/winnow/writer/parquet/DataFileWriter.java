package dev.winnow.writer.parquet;

import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;

/** Writes a whole data file, as one row group, from vectors that are in their final order. */
public final class DataFileWriter {
  private DataFileWriter() {}

  /**
   * Values that come as a {@code DictionaryVector}, whose dictionary must be sorted and distinct,
   * keep their codes; all others are PLAIN. After a failure the caller deletes the file.
   *
   * @param columns one for each top-level field of the schema
   */
  public static WrittenFile write(
      Storage storage,
      String location,
      Schema schema,
      List<Vector> columns,
      DataFileOptions options) {
    int rowCount = columns.get(0).size();
    ParquetSchema parquetSchema = new ParquetSchema(schema, columns);
    try (FileOutput out = new FileOutput(storage.create(location))) {
      byte[] magic = new byte[Integer.BYTES];
      LittleEndian.putInt(magic, 0, Seal.PARQUET_MAGIC);
      out.write(magic);
      List<Chunk> chunks = new ArrayList<>();
      if (rowCount > 0) {
        for (Leaf leaf : parquetSchema.leaves()) {
          chunks.add(ChunkWriter.write(leaf, rowCount, options, out));
        }
      }
      String name = Storage.nameOf(location);
      new FooterWriter(out, chunks, options.codec()).write(parquetSchema, rowCount, name);
      return new WrittenFile(
          new StoredFile(location, out.position(), rowCount), metrics(chunks, rowCount, options));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
  }

  private static Metrics metrics(List<Chunk> chunks, long rowCount, DataFileOptions options) {
    FileMetrics metrics = new FileMetrics(rowCount, options);
    chunks.forEach(chunk -> metrics.add(chunk.leaf(), chunk.storedSize(), chunk.statistics()));
    return metrics.build();
  }
}
