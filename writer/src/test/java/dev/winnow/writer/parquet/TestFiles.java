package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Writes and reads data files for tests. */
final class TestFiles {
  static final Storage STORAGE = new Storage(Configuration::new);
  static final DataFileOptions DEFAULTS = new DataFileOptions(1024, Codec.ZSTD, Set.of());

  /** More seeds than this are for a long run: {@code -Dseeds=5000}. */
  static final int SEEDS = Integer.getInteger("seeds", 100);

  private TestFiles() {}

  static WrittenFile write(
      Path folder, Schema schema, List<Vector> columns, DataFileOptions options) {
    String location = folder.resolve(DataFileName.create(0, 0).toString()).toString();
    return DataFileWriter.write(STORAGE, location, schema, columns, options);
  }

  static WrittenFile write(Path folder, Types.NestedField field, Vector column) {
    return write(folder, new Schema(field), List.of(column), DEFAULTS);
  }

  static Vector read(StoredFile file, Types.NestedField field) {
    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      return reader.column(new Term.Column(field)).read(range(0, file.rowCount()), file.rowCount());
    }
  }

  /** Reads each column whole, and then at random rows through the same reader. */
  static void assertReads(
      StoredFile file, Schema schema, List<Vector> columns, RandomVectors random, long seed) {
    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      for (int i = 0; i < columns.size(); i++) {
        Types.NestedField field = schema.columns().get(i);
        ColumnReader column = reader.column(new Term.Column(field));
        for (int round = 0; round < 5; round++) {
          int[] wanted = round == 2 ? range(0, file.rowCount()) : random.selection(file.rowCount());
          assertThat(rows(column.read(wanted, wanted.length)))
              .as("seed %d, %s", seed, field)
              .isEqualTo(rows(columns.get(i).take(wanted, wanted.length)));
        }
      }
    }
  }

  static Vector vectorOf(Type type, Value... values) {
    VectorBuilder builder = VectorBuilder.of(type);
    for (Value value : values) {
      builder.appendValue(value);
    }
    return builder.build();
  }

  static int[] range(int from, int to) {
    return IntStream.range(from, to).toArray();
  }
}
