package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static dev.winnow.writer.parquet.TestFiles.vectorOf;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.parquet.Codec;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatisticsTest {
  private static final NestedField TEXT = optional(1, "text", Types.StringType.get());

  @TempDir Path folder;

  @Test
  void icebergCountsAndBoundsAreTrueOfRandomColumns() throws IOException {
    for (int seed = 0; seed < TestFiles.SEEDS; seed++) {
      RandomVectors random = new RandomVectors(seed);
      Schema schema = random.schema(0);
      List<Vector> columns = random.columns(schema, seed % 2 == 0 ? 3 : 1100);
      List<Vector> encoded = columns.stream().map(random::withDictionaries).toList();
      Metrics metrics = TestFiles.write(folder, schema, encoded, TestFiles.DEFAULTS).metrics();
      for (int i = 0; i < columns.size(); i++) {
        assertTrueOf(metrics, schema.columns().get(i), rows(columns.get(i)));
      }
    }
  }

  @Test
  void parquetJavaFindsThePageIndexTrue() throws IOException {
    for (int seed = 0; seed < TestFiles.SEEDS; seed++) {
      RandomVectors random = new RandomVectors(seed);
      Schema schema = random.schema(seed % 3);
      List<Vector> columns =
          random.columns(schema, 200).stream().map(random::withDictionaries).toList();
      DataFileOptions options = new DataFileOptions(16, Codec.ZSTD, Set.of());
      Path path = Path.of(TestFiles.write(folder, schema, columns, options).file().location());

      assertThat(ColumnIndexValidator.checkContractViolations(new LocalInputFile(path)))
          .as("seed %d", seed)
          .isEmpty();
    }
  }

  @Test
  void eachGranuleIsAPageWithItsOwnBounds() throws IOException {
    Value[] values = LongStream.range(0, 2500).mapToObj(Value::of).toArray(Value[]::new);
    NestedField field = optional(1, "n", Types.LongType.get());
    String location =
        TestFiles.write(folder, field, vectorOf(field.type(), values)).file().location();

    try (ParquetFileReader reader = ParquetJava.open(location)) {
      ColumnChunkMetaData chunk = reader.getRowGroups().get(0).getColumns().get(0);
      ColumnIndex index = reader.readColumnIndex(chunk);
      assertThat(
              index.getMaxValues().stream()
                  .map(max -> Conversions.fromByteBuffer(field.type(), max)))
          .containsExactly(1023L, 2047L, 2499L);
      assertThat(reader.readOffsetIndex(chunk).getFirstRowIndex(2)).isEqualTo(2048);
      assertThat(chunk.getStatistics().genericGetMax()).isEqualTo(2499L);
    }
  }

  @Test
  void boundsOfLongStringsAreCutUnlessTheColumnIsAKey() {
    String text = "a".repeat(63) + "é and more";
    List<Vector> columns = List.of(vectorOf(TEXT.type(), Value.of(text)));
    DataFileOptions keyed = new DataFileOptions(1024, Codec.ZSTD, Set.of(1));

    assertThat(boundsOf(TestFiles.write(folder, TEXT, columns.get(0))))
        .containsExactly("a".repeat(63), "a".repeat(62) + "b");
    assertThat(boundsOf(TestFiles.write(folder, new Schema(TEXT), columns, keyed)))
        .containsExactly(text, text);
  }

  @Test
  void boundsOfInvalidTextAreValidOrLeftOut() {
    assertThat(boundsOfHex("6162ff63")).containsExactly("ab", "ac");
    assertThat(boundsOfHex("ed9fbfff")).containsExactly("\uD7FF", "\uE000");
    assertThat(boundsOfHex("61f48fbfbf80")).containsExactly("a\uDBFF\uDFFF", "b");
    assertThat(boundsOfHex("ff")).containsExactly("", null);
  }

  @Test
  void aFieldOfANullStructCountsAsNull() {
    NestedField x = NestedField.required(2, "x", Types.LongType.get());
    Vector structs =
        new StructVector(
            2, new boolean[] {true, false}, List.of(vectorOf(x.type(), null, Value.of(4))));

    Metrics metrics =
        TestFiles.write(folder, optional(1, "s", Types.StructType.of(x)), structs).metrics();

    assertThat(metrics.valueCounts()).containsEntry(2, 2L);
    assertThat(metrics.nullValueCounts()).containsEntry(2, 1L);
  }

  private static void assertTrueOf(Metrics metrics, NestedField field, List<Object> rows)
      throws IOException {
    int id = field.fieldId();
    Type type = field.type();
    List<Value> values = rows.stream().filter(Objects::nonNull).map(Value.class::cast).toList();
    assertThat(metrics.valueCounts().get(id)).isEqualTo(rows.size());
    assertThat(metrics.nullValueCounts().get(id)).isEqualTo(rows.size() - values.size());
    if (SortableDouble.holds(type)) {
      Value nan = Value.of(SortableDouble.NAN);
      assertThat(metrics.nanValueCounts().get(id)).isEqualTo(Collections.frequency(values, nan));
      values = values.stream().filter(value -> !value.equals(nan)).toList();
    }
    ByteBuffer lower = metrics.lowerBounds().get(id);
    ByteBuffer upper = metrics.upperBounds().get(id);
    if (values.isEmpty()) {
      assertThat(lower).isNull();
      assertThat(upper).isNull();
    } else if (type.typeId() == Type.TypeID.STRING || type.typeId() == Type.TypeID.BINARY) {
      assertThat(IcebergValues.fromBound(type, lower)).isLessThanOrEqualTo(Collections.min(values));
      if (upper != null) {
        assertThat(IcebergValues.fromBound(type, upper))
            .isGreaterThanOrEqualTo(Collections.max(values));
      }
    } else {
      assertThat(IcebergValues.fromBound(type, lower)).isEqualTo(Collections.min(values));
      assertThat(IcebergValues.fromBound(type, upper)).isEqualTo(Collections.max(values));
    }
  }

  private String[] boundsOfHex(String hex) {
    Value value = Value.of(HexFormat.of().parseHex(hex));
    return boundsOf(TestFiles.write(folder, TEXT, vectorOf(TEXT.type(), value)));
  }

  private static String[] boundsOf(WrittenFile file) {
    ByteBuffer upper = file.metrics().upperBounds().get(1);
    return new String[] {
      StandardCharsets.UTF_8.decode(file.metrics().lowerBounds().get(1)).toString(),
      upper == null ? null : StandardCharsets.UTF_8.decode(upper).toString()
    };
  }
}
