package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoundTripTest {
  private static final List<String> CODECS =
      List.of("zstd", "zstd", "none", "snappy", "gzip", "lz4");
  private static final List<String> FOREIGN_CODECS =
      List.of("ZSTD", "UNCOMPRESSED", "SNAPPY", "GZIP", "LZ4_RAW", "LZ4");
  private static final Configuration HADOOP = new Configuration(false);

  @TempDir Path folder;

  /** A random file as Winnow writes it. */
  private record Sample(
      RandomVectors random, Schema schema, List<Vector> columns, StoredFile file) {
    List<Object> records() {
      return rows(new StructVector(file.rowCount(), null, columns));
    }
  }

  @Test
  void anyRowsOfAnySchemaComeBackUnchanged() {
    for (int seed = 0; seed < 2 * TestFiles.SEEDS; seed++) {
      Sample sample = sample(seed);
      TestFiles.assertReads(sample.file, sample.schema, sample.columns, sample.random, seed);
    }
  }

  @Test
  void parquetJavaReadsWhatWinnowWrites() throws IOException {
    for (int seed = 0; seed < TestFiles.SEEDS; seed++) {
      Sample sample = sample(seed);
      assertThat(ParquetJava.read(sample.file.location(), sample.schema.asStruct()))
          .as("seed %d", seed)
          .isEqualTo(sample.records());
    }
  }

  @Test
  void winnowReadsWhatParquetJavaWritesWithAnySettings() throws IOException {
    for (int seed = 0; seed < TestFiles.SEEDS; seed++) {
      Sample sample = sample(seed);
      TestFiles.assertReads(
          rewriteWithParquetJava(sample, seed), sample.schema, sample.columns, sample.random, seed);
    }
  }

  @Test
  void smallNumbersAmongNullsAndListsComeBackUnchanged() {
    Types.NestedField field =
        Types.NestedField.optional(1, "xs", Types.ListType.ofOptional(2, Types.LongType.get()));
    for (int seed = 0; seed < 40; seed++) {
      RandomVectors random = new RandomVectors(seed);
      ListVector lists = (ListVector) random.vector(field, 2200);
      long[] values = ((LongVector) lists.elements()).values();
      long bound = 1L << (4 + seed);
      Arrays.setAll(values, i -> Math.floorMod(values[i] + i, bound));
      StoredFile file = TestFiles.write(folder, field, lists).file();
      TestFiles.assertReads(file, new Schema(field), List.of(lists), random, seed);
    }
  }

  private Sample sample(int seed) {
    RandomVectors random = new RandomVectors(seed);
    Schema schema = random.schema(seed % 4);
    int rowCount = new int[] {0, 1, 9, 257, 1024, 1500, 2600}[seed % 7];
    List<Vector> columns = random.columns(schema, rowCount);
    int granuleRows = new int[] {1024, 64, 7, 4096, 500}[seed % 5];
    DataFileOptions options =
        new DataFileOptions(granuleRows, Codec.named(CODECS.get(seed % CODECS.size())), Set.of());
    List<Vector> encoded = columns.stream().map(random::withDictionaries).toList();
    return new Sample(
        random, schema, columns, TestFiles.write(folder, schema, encoded, options).file());
  }

  /** Small limits give several row groups, and dictionaries that overflow in mid-chunk. */
  private StoredFile rewriteWithParquetJava(Sample sample, int seed) throws IOException {
    MessageType schema;
    try (ParquetFileReader reader = ParquetJava.open(sample.file.location())) {
      schema = reader.getFileMetaData().getSchema();
    }
    Random random = new Random(seed * 7919L);
    Path path = folder.resolve("foreign-" + seed + ".parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withConf(HADOOP)
            .withType(schema)
            .withCompressionCodec(
                CompressionCodecName.valueOf(FOREIGN_CODECS.get(random.nextInt(6))))
            .withWriterVersion(WriterVersion.values()[random.nextInt(2)])
            .withDictionaryEncoding(random.nextInt(4) > 0)
            .withDictionaryPageSize(random.nextBoolean() ? 400 : 1 << 20)
            .withByteStreamSplitEncoding(random.nextBoolean())
            .withPageRowCountLimit(random.nextBoolean() ? 100 : 20_000)
            .withRowGroupRowCountLimit(random.nextBoolean() ? 700 : 1 << 20)
            .withPageWriteChecksumEnabled(random.nextBoolean())
            .build()) {
      for (Object record : sample.records()) {
        Group group = new SimpleGroup(schema);
        ParquetJava.addFields(group, sample.schema.asStruct(), record);
        writer.write(group);
      }
    }
    return new StoredFile(path.toString(), Files.size(path), sample.file.rowCount());
  }
}
