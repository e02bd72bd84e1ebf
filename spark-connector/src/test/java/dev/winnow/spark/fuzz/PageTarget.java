package dev.winnow.spark.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.parquet.LittleEndian;
import dev.winnow.format.parquet.Seal;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import dev.winnow.writer.parquet.DataFileOptions;
import dev.winnow.writer.parquet.DataFileWriter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * A Parquet file whose columns are all read. An input's first byte tells what follows: another
 * engine's whole file, which has no checksums, or the pages of one of Winnow's, to be sealed again.
 */
final class PageTarget implements Target {
  private static final byte FOREIGN = 0;
  private static final MessageType FOREIGN_SCHEMA =
      MessageTypeParser.parseMessageType(
          """
          message m {
            required int64 number = 1; optional binary text (STRING) = 2; optional boolean flag = 3;
            optional fixed_len_byte_array(9) price (DECIMAL(20,2)) = 4; optional double ratio = 5;
            optional group list (LIST) = 6 { repeated group list { optional int32 element = 7; } }
          }""");

  private final Path folder;
  private final List<FileMetaData> footers = new ArrayList<>();

  PageTarget(Path folder) {
    this.folder = folder;
  }

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Codec codec :
        List.of(Codec.UNCOMPRESSED, Codec.ZSTD, Codec.SNAPPY, Codec.LZ4_RAW, Codec.GZIP)) {
      seeds.add(own(codec));
    }
    for (WriterVersion version : WriterVersion.values()) {
      seeds.add(foreign(version, true, CompressionCodecName.UNCOMPRESSED));
      seeds.add(foreign(version, false, CompressionCodecName.UNCOMPRESSED));
      seeds.add(foreign(version, false, CompressionCodecName.ZSTD));
    }
    return seeds;
  }

  private byte[] own(Codec codec) throws IOException {
    Path path = folder.resolve(codec.name());
    List<Vector> columns = IntStream.rangeClosed(1, 6).mapToObj(Columns::vector).toList();
    DataFileWriter.write(
        Columns.STORAGE,
        path.toString(),
        Columns.SCHEMA,
        columns,
        new DataFileOptions(128, codec, Set.of()));
    byte[] file = Files.readAllBytes(path);
    int length = LittleEndian.getInt(file, file.length - 2 * Integer.BYTES);
    int start = file.length - 2 * Integer.BYTES - length;
    footers.add(Util.readFileMetaData(new ByteArrayInputStream(file, start, length)));
    return marked(footers.size(), Arrays.copyOf(file, start - Seal.BYTES));
  }

  private byte[] foreign(WriterVersion version, boolean hasDictionary, CompressionCodecName codec)
      throws IOException {
    Path path = folder.resolve(UUID.randomUUID().toString());
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withType(FOREIGN_SCHEMA)
            .withWriterVersion(version)
            .withDictionaryEncoding(hasDictionary)
            .withByteStreamSplitEncoding(!hasDictionary)
            .withCompressionCodec(codec)
            .withPageWriteChecksumEnabled(false)
            .withStatisticsEnabled(false)
            .withPageRowCountLimit(100)
            .build()) {
      for (int row = 0; row < Columns.ROWS; row++) {
        Group group = new SimpleGroup(FOREIGN_SCHEMA).append("number", (long) row % 9);
        if (row % 7 != 0) {
          group.append("text", Columns.text(row)).append("flag", row % 2 == 0);
          group.append("price", "12345678" + row % 3).append("ratio", row % 4 / 2.0);
          Group list = group.addGroup("list");
          IntStream.range(0, row % 3).forEach(i -> list.addGroup(0).add(0, i));
        }
        writer.write(group);
      }
    }
    return marked(FOREIGN, Files.readAllBytes(path));
  }

  private static byte[] marked(int mark, byte[] bytes) {
    return ByteBuffer.allocate(1 + bytes.length).put((byte) mark).put(bytes).array();
  }

  @Override
  public boolean accepts(byte[] input) throws IOException {
    if (input.length == 0 || input[0] < FOREIGN || input[0] > footers.size()) {
      return false;
    }
    SharedCache.clear();
    byte[] rest = Arrays.copyOfRange(input, 1, input.length);
    byte[] bytes =
        input[0] == FOREIGN ? rest : Checksums.ofDataFile(rest, footers.get(input[0] - 1));
    Path path = folder.resolve("fuzzed.parquet");
    Files.deleteIfExists(path);
    StoredFile file =
        new StoredFile(Files.write(path, bytes).toString(), bytes.length, Columns.ROWS);
    boolean isAccepted = true;
    for (Types.NestedField field : Columns.SCHEMA.columns()) {
      try (DataFileReader reader = DataFileReader.open(Columns.STORAGE, file)) {
        ColumnReader column = reader.column(new Term.Column(field));
        for (int[] rows : List.of(IntStream.range(0, Columns.ROWS).toArray(), new int[] {3, 150})) {
          assertThat(column.read(rows, rows.length).size()).isEqualTo(rows.length);
        }
      } catch (DamagedFileException | UnsupportedOperationException e) {
        assertThat(e).hasMessageContaining(file.location());
        isAccepted = false;
      }
    }
    return isAccepted;
  }
}
