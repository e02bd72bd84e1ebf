package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static dev.winnow.writer.parquet.TestFiles.read;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.ForeignColumns;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.Value;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Forms of Parquet that other engines write and Winnow does not. */
class ForeignFileTest {
  private static final String OLD_LIST =
      "required group l (LIST) = 1 { repeated int32 array = 2; }";
  private static final NestedField LIST =
      NestedField.required(1, "l", Types.ListType.ofRequired(2, Types.IntegerType.get()));

  @TempDir Path folder;

  @Test
  void otherPhysicalFormsBecomeTheTablesValues() throws IOException {
    StoredFile file =
        write(
            """
            optional int96 a = 1; optional int64 b (TIMESTAMP(MILLIS,true)) = 2;
            optional binary c (DECIMAL(5,2)) = 3; optional int32 d (INTEGER(32,false)) = 4;
            """,
            1,
            (group, row) ->
                group
                    .append("a", new NanoTime(2_440_587, 3000))
                    .append("b", -5L)
                    .append("c", Binary.fromConstantByteArray(new byte[] {-2, 0}))
                    .append("d", -1));

    assertThat(first(file, 1, Types.TimestampType.withZone())).isEqualTo(3 - 86_400_000_000L);
    assertThat(first(file, 2, Types.TimestampType.withZone())).isEqualTo(-5000);
    assertThat(first(file, 3, Types.DecimalType.of(5, 2))).isEqualTo(-512);
    assertThat(first(file, 4, Types.LongType.get())).isEqualTo(0xFFFF_FFFFL);
  }

  @Test
  void aRowOfAnOldListMayRunThroughSeveralPages() throws IOException {
    MessageType schema = schemaOf(OLD_LIST);
    ParquetFileWriter writer = startColumn(schema, 3, 6);
    writePage(writer, schema, 0b00, 1, 2);
    writePage(writer, schema, 0b11, 3, 4);
    writePage(writer, schema, 0b01, 5, 6);
    finish(writer);

    try (DataFileReader reader = DataFileReader.open(TestFiles.STORAGE, stored(3))) {
      ColumnReader column = reader.column(new Term.Column(LIST));
      assertThat(rows(column.read(new int[] {0, 1, 2}, 3)))
          .containsExactly(list(1), list(2, 3, 4, 5), list(6));
      assertThat(rows(column.read(new int[] {1}, 1))).containsExactly(list(2, 3, 4, 5));
      assertThat(rows(column.read(new int[] {0, 2}, 2))).containsExactly(list(1), list(6));
    }
  }

  @Test
  void needlessRepetitionLevelsInAV2PageAreSkipped() throws IOException {
    MessageType schema = schemaOf("optional int32 a = 1;");
    ParquetFileWriter writer = startColumn(schema, 2, 2);
    BytesInput repetitions = BytesInput.from(new byte[] {4, 0});
    BytesInput definitions = BytesInput.from(new byte[] {3, 0b10});
    Statistics<?> none = Statistics.createStats(schema.getType(0));
    writer.writeDataPageV2(
        2, 1, 2, repetitions, definitions, Encoding.PLAIN, BytesInput.fromInt(9), false, 4, none);
    finish(writer);

    assertThat(rows(read(stored(2), optional(1, "a", Types.LongType.get()))))
        .containsExactly(null, Value.of(9));
  }

  @Test
  void aFileWithoutFieldIdsIsRefusedRatherThanReadAsNulls() throws IOException {
    StoredFile file = write("optional int64 a;", 1, (group, row) -> group.append("a", 1L));

    assertThatThrownBy(() -> first(file, 1, Types.LongType.get()))
        .hasMessageContainingAll(file.location(), "no field ids");
  }

  @Test
  void anImportedFileIsReadByItsNamesAndItsPartition() throws IOException {
    StoredFile plain =
        write(
            "required group l (LIST) { repeated int32 array; } optional int64 unmapped;",
            1,
            (group, row) -> group.append("unmapped", 1L).addGroup(0).append("array", 4).add(0, 7));
    String mapping = NameMappingParser.toJson(MappingUtil.create(new Schema(LIST)));
    StoredFile file =
        new StoredFile(
            plain.location(), plain.size(), 1, new ForeignColumns(mapping, Map.of(3, Value.of(9))));

    assertThat(rows(read(file, LIST))).containsExactly(list(4, 7));
    assertThat(first(file, 3, Types.LongType.get())).isEqualTo(9);
    assertThat(read(file, optional(4, "unmapped", Types.LongType.get())).isNull(0)).isTrue();
  }

  @Test
  void aShreddedVariantIsRefusedByName() throws IOException {
    StoredFile file =
        write(
            "optional group v = 1 { required binary metadata; optional int32 typed_value; }",
            1,
            (group, row) -> {});

    assertThatThrownBy(() -> read(file, optional(1, "v", Types.VariantType.get())))
        .hasMessageContainingAll(file.location(), "\"v\" is shredded");
  }

  /** Its headers and footer have no checksum, so some damage goes unseen; none may crash. */
  @Test
  void anyFailureOnAFlippedByteNamesTheFile() throws IOException {
    StoredFile file =
        write(OLD_LIST, 40, (group, row) -> group.addGroup(0).append("array", row % 3).add(0, 7));
    byte[] bytes = Files.readAllBytes(path());
    int damaged = 0;
    for (int bit = 0; bit < Byte.SIZE * bytes.length; bit += 3) {
      byte[] flipped = bytes.clone();
      flipped[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
      Files.delete(path());
      Files.write(path(), flipped);
      SharedCache.clear();
      try {
        assertThat(rows(read(file, LIST))).hasSize(40);
      } catch (DamagedFileException | UnsupportedOperationException e) {
        assertThat(e).hasMessageContaining(file.location());
        damaged++;
      }
    }
    assertThat(damaged).isGreaterThan(bytes.length / 2);
  }

  private ParquetFileWriter startColumn(MessageType schema, int rows, int values)
      throws IOException {
    ParquetFileWriter writer =
        new ParquetFileWriter(
            new LocalOutputFile(path()),
            schema,
            ParquetFileWriter.Mode.CREATE,
            0,
            0,
            null,
            ParquetProperties.builder().build());
    writer.start();
    writer.startBlock(rows);
    writer.startColumn(schema.getColumns().get(0), values, CompressionCodecName.UNCOMPRESSED);
    return writer;
  }

  private static void finish(ParquetFileWriter writer) throws IOException {
    writer.endColumn();
    writer.endBlock();
    writer.end(Map.of());
  }

  /** Two values, whose repetition levels are the given bits. */
  @SuppressWarnings("deprecation")
  private static void writePage(
      ParquetFileWriter writer, MessageType schema, int repetitions, int first, int second)
      throws IOException {
    byte[] levels = {2, 0, 0, 0, 3, (byte) repetitions, 2, 0, 0, 0, 4, 1};
    BytesInput body =
        BytesInput.concat(
            BytesInput.from(levels), BytesInput.fromInt(first), BytesInput.fromInt(second));
    Statistics<?> none = Statistics.createStats(schema.getColumns().get(0).getPrimitiveType());
    writer.writeDataPage(
        2, (int) body.size(), body, none, Encoding.RLE, Encoding.RLE, Encoding.PLAIN);
  }

  private StoredFile write(String fields, int rowCount, ObjIntConsumer<Group> filler)
      throws IOException {
    MessageType schema = schemaOf(fields);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path())).withType(schema).build()) {
      for (int row = 0; row < rowCount; row++) {
        Group group = new SimpleGroup(schema);
        filler.accept(group, row);
        writer.write(group);
      }
    }
    return stored(rowCount);
  }

  private Path path() {
    return folder.resolve("foreign.parquet");
  }

  private StoredFile stored(int rowCount) throws IOException {
    return new StoredFile(path().toString(), Files.size(path()), rowCount);
  }

  private static MessageType schemaOf(String fields) {
    return MessageTypeParser.parseMessageType("message table { " + fields + " }");
  }

  private static long first(StoredFile file, int fieldId, Type type) {
    return read(file, optional(fieldId, "c", type)).value(0).asLong();
  }

  private static List<Value> list(long... values) {
    return Arrays.stream(values).mapToObj(Value::of).toList();
  }
}
