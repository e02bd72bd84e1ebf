package dev.winnow.writer.parquet;

import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
      String name = new StoredFile(location, 0, rowCount).name();
      new FooterWriter(out, chunks, options.codec()).write(parquetSchema, rowCount, name);
      return new WrittenFile(
          new StoredFile(location, out.position(), rowCount), metrics(chunks, rowCount, options));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + location, e);
    }
  }

  /** As in Iceberg, what lies in a list, a map or a variant has no counts and no bounds. */
  private static Metrics metrics(List<Chunk> chunks, long rowCount, DataFileOptions options) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lowerBounds = new HashMap<>();
    Map<Integer, ByteBuffer> upperBounds = new HashMap<>();
    for (Chunk chunk : chunks) {
      if (!chunk.leaf().element().isSetField_id()) {
        continue;
      }
      int id = chunk.leaf().element().getField_id();
      sizes.put(id, chunk.storedSize());
      if (chunk.leaf().maxRepetition() > 0) {
        continue;
      }
      ChunkStatistics statistics = chunk.statistics();
      values.put(id, rowCount);
      nulls.put(id, statistics.nullCount());
      if (statistics.isFloating()) {
        nans.put(id, statistics.nanCount());
      }
      ChunkStatistics.Extremes extremes = statistics.extremes();
      if (extremes != null) {
        boolean isKey = options.keyFieldIds().contains(id);
        Bounds bounds = new Bounds(chunk.leaf(), isKey ? Bounds.KEY_BYTES : Bounds.USUAL_BYTES);
        lowerBounds.put(id, bounds.icebergLower(extremes.least()));
        ByteBuffer upper = bounds.icebergUpper(extremes.greatest());
        if (upper != null) {
          upperBounds.put(id, upper);
        }
      }
    }
    return new Metrics(rowCount, sizes, values, nulls, nans, lowerBounds, upperBounds);
  }
}
