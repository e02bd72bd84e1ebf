package dev.winnow.writer.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.avro.BlockCodec;
import dev.winnow.format.avro.RowFileHeader;
import dev.winnow.format.filter.Term;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.data.DataReader;
import dev.winnow.writer.parquet.DataFileOptions;
import dev.winnow.writer.parquet.DataFileWriter;
import dev.winnow.writer.parquet.FileMetrics;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowFileTest {
  private static final Storage STORAGE = new Storage(Configuration::new);

  @TempDir Path folder;

  private StoredFile write(Schema schema, List<Vector> columns, BlockCodec codec) {
    String name = DataFileName.create(0, 0, FileFormat.AVRO).toString();
    String location = folder.resolve(name).toString();
    return new StoredFile(
        location,
        RowFileWriter.write(STORAGE, location, name, schema, columns, codec),
        columns.get(0).size());
  }

  private static List<Object> read(StoredFile file, Term.Column column) {
    try (DataReader reader = new DataReader(STORAGE, file)) {
      return RandomVectors.rows(
          reader.read(column, IntStream.range(0, file.rowCount()).toArray(), file.rowCount()));
    }
  }

  @Test
  void everyTypeComesBackAtAnyRowsAndAvroReadsTheFile() throws IOException {
    for (int seed = 0; seed < Integer.getInteger("seeds", 100); seed++) {
      RandomVectors random = new RandomVectors(seed);
      Schema schema = random.schema(3);
      List<Vector> columns = random.columns(schema, 1 + seed * 17 % 900);
      StoredFile file =
          write(
              schema,
              columns.stream().map(random::withDictionaries).toList(),
              BlockCodec.values()[seed % 4]);
      try (DataReader reader = new DataReader(STORAGE, file)) {
        for (int round = 0; round < 3 * columns.size(); round++) {
          int i = round % columns.size();
          int[] rows = random.selection(file.rowCount());
          assertThat(
                  RandomVectors.rows(
                      reader.read(new Term.Column(schema.columns().get(i)), rows, rows.length)))
              .as("seed %d", seed)
              .isEqualTo(RandomVectors.rows(columns.get(i).take(rows, rows.length)));
        }
      }
      try (var avro =
          new org.apache.avro.file.DataFileReader<>(
              new File(file.location()),
              new org.apache.avro.generic.GenericDatumReader<>(
                  null,
                  null,
                  new org.apache.avro.generic.GenericData().setFastReaderEnabled(false)))) {
        int count = 0;
        for (; avro.hasNext(); count++) {
          avro.next();
        }
        assertThat(count).as("seed %d", seed).isEqualTo(file.rowCount());
      }
    }
  }

  @Test
  void aChangedSchemaReadsAsItDoesFromParquet() {
    Types.StructType oldPoint =
        Types.StructType.of(
            optional(5, "x", "int"), optional(6, "gone", "string"), optional(7, "y", "float"));
    Schema old =
        new Schema(
            optional(1, "1", "decimal(9,2)"),
            optional(2, "_1", "date"),
            Types.NestedField.optional(3, "point", oldPoint),
            Types.NestedField.optional(
                4,
                "path",
                Types.ListType.ofOptional(
                    8, Types.StructType.of(optional(9, "a", "string"), optional(10, "b", "int")))));
    Types.NestedField defaulted =
        Types.NestedField.optional("z")
            .withId(11)
            .ofType(Types.IntegerType.get())
            .withInitialDefault(org.apache.iceberg.expressions.Literal.of(7))
            .build();
    Schema changed =
        new Schema(
            Types.NestedField.optional(
                4,
                "route",
                Types.ListType.ofOptional(
                    8,
                    Types.StructType.of(optional(12, "c", "string"), optional(10, "b", "long")))),
            Types.NestedField.optional(
                3,
                "point",
                Types.StructType.of(
                    optional(7, "y", "double"), defaulted, optional(5, "renamed", "long"))),
            optional(1, "price", "decimal(30,2)"),
            Types.NestedField.from(defaulted).withId(13).build(),
            Types.NestedField.optional(
                14,
                "fresh",
                Types.StructType.of(Types.NestedField.from(defaulted).withId(15).build())));
    for (int seed = 0; seed < 10; seed++) {
      List<Vector> columns = new RandomVectors(seed).columns(old, 500);
      StoredFile rows = write(old, columns, BlockCodec.ZSTANDARD);
      StoredFile parquet =
          DataFileWriter.write(
                  STORAGE,
                  folder.resolve(DataFileName.create(0, 0).toString()).toString(),
                  old,
                  columns,
                  new DataFileOptions(64, Codec.ZSTD, Set.of()))
              .file();
      for (int id : List.of(1, 3, 4, 5, 7, 11, 13, 14, 15)) {
        Term.Column column = Term.Column.of(changed, id);
        assertThat(read(rows, column))
            .as("seed %d, %s", seed, column)
            .isEqualTo(read(parquet, column));
      }
    }
  }

  @Test
  void metricsAreThoseOfParquet() {
    for (int seed = 0; seed < 40; seed++) {
      RandomVectors random = new RandomVectors(seed);
      Schema schema = random.schema(2);
      List<Vector> columns = random.columns(schema, 200);
      DataFileOptions options = new DataFileOptions(64, Codec.ZSTD, Set.of());
      Metrics expected =
          DataFileWriter.write(
                  STORAGE, folder.resolve(seed + ".parquet").toString(), schema, columns, options)
              .metrics();
      Metrics actual = FileMetrics.measure(schema, columns, 1000, options);
      assertThat(
              List.of(
                  actual.lowerBounds(),
                  actual.upperBounds(),
                  actual.nullValueCounts(),
                  actual.nanValueCounts()))
          .as("seed %d", seed)
          .isEqualTo(
              List.of(
                  expected.lowerBounds(),
                  expected.upperBounds(),
                  expected.nullValueCounts(),
                  expected.nanValueCounts()));
    }
  }

  @Test
  void oneRowTakesOneBlockAndALongReadTakesSeveralWindows() {
    Schema schema = new Schema(optional(1, "id", "long"), optional(2, "text", "string"));
    VectorBuilder text = VectorBuilder.of(ValueKind.BYTES);
    IntStream.range(0, 10_000).forEach(i -> text.appendValue(Value.of("x".repeat(1000) + i)));
    List<Vector> columns =
        List.of(new LongVector(10_000, null, LongStream.range(0, 10_000).toArray()), text.build());
    StoredFile file = write(schema, columns, BlockCodec.NULL);
    try (DataReader reader = new DataReader(STORAGE, file)) {
      assertThat(reader.read(Term.Column.of(schema, 1), new int[] {7777}, 1).value(0))
          .isEqualTo(Value.of(7777));
      assertThat(reader.read(Term.Column.of(schema, 2), new int[] {7777}, 1).value(0))
          .isEqualTo(columns.get(1).value(7777));
      assertThat(reader.rowsInBlocks()).isEqualTo(9);
      assertThat(reader.bytesRead()).isLessThan(10_000);
      assertThat(reader.fit(List.of(), IntStream.range(0, 10_000).toArray(), 10_000))
          .isBetween(3000, 5000);
    }
    assertThat(read(file, Term.Column.of(schema, 2))).isEqualTo(RandomVectors.rows(columns.get(1)));
  }

  @Test
  void noChangedByteGivesAnotherAnswer() throws IOException {
    Schema schema = new Schema(optional(1, "text", "string"));
    List<Vector> columns = new RandomVectors(3).columns(schema, 20);
    StoredFile file = write(schema, columns, BlockCodec.NULL);
    Path path = Path.of(file.location());
    byte[] intact = Files.readAllBytes(path);
    // The last sync marker is the only part that no answer depends on.
    for (int at = 0; at < intact.length - RowFileHeader.MARKER_BYTES; at++) {
      byte[] changed = intact.clone();
      changed[at] ^= 1 << at % 8;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(intact, at))) {
        Files.write(path, damaged);
        SharedCache.clear();
        assertThatThrownBy(() -> read(file, Term.Column.of(schema, 1)))
            .as("byte %d", at)
            .isInstanceOf(DamagedFileException.class)
            .hasMessageContaining(file.name());
      }
    }
    Files.write(
        path, Files.readAllBytes(Path.of(write(schema, columns, BlockCodec.NULL).location())));
    SharedCache.clear();
    assertThatThrownBy(() -> read(file, Term.Column.of(schema, 1)))
        .hasMessageContaining("another file");
  }

  @Test
  void theGoldenFileIsReadAndWrittenAlike() throws IOException {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            optional(2, "name", "string"),
            optional(3, "price", "decimal(9,2)"),
            Types.NestedField.optional(
                4, "sizes", Types.ListType.ofRequired(5, Types.FloatType.get())));
    VectorBuilder names = VectorBuilder.of(ValueKind.BYTES);
    names.appendValue(Value.of("ab"));
    names.appendNull();
    List<Vector> columns =
        List.of(
            new LongVector(2, null, new long[] {-1, 64}),
            names.build(),
            new LongVector(2, null, new long[] {-1, 256}),
            new ListVector(
                2,
                null,
                new int[] {0, 1, 1},
                new LongVector(1, null, new long[] {SortableDouble.encode(1.5)})));
    String name = "w0-b0-3f2c1a9e-5b7d-4c11-8e0a-6d2f4b8c9a01.avro";
    Path written = folder.resolve("written");
    RowFileWriter.write(STORAGE, written.toString(), name, schema, columns, BlockCodec.NULL);

    Path golden = folder.resolve(name);
    try (InputStream in = getClass().getResourceAsStream("/golden/row-file-v1.avro")) {
      Files.copy(in, golden);
    }
    assertThat(written).hasSameBinaryContentAs(golden);
    assertThat(HexFormat.of().formatHex(Files.readAllBytes(golden)))
        .contains(
            "0436"
                + "01"
                + "02046162"
                + "02ffffffff"
                + "02020000c03f00"
                + "8001"
                + "00"
                + "0200000100"
                + "0200");
    for (int i = 0; i < columns.size(); i++) {
      assertThat(
              read(
                  new StoredFile(golden.toString(), Files.size(golden), 2),
                  Term.Column.of(schema, i + 1)))
          .isEqualTo(RandomVectors.rows(columns.get(i)));
    }
  }

  private static Types.NestedField optional(int id, String name, String type) {
    return Types.NestedField.optional(id, name, Types.fromPrimitiveString(type));
  }
}
