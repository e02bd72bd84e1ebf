package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.io.StoredFile;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins version 1 of the data file. The golden file must never be replaced. */
class GoldenFileTest {
  private static final String NAME = "data-file-v1.parquet";
  private static final int ROWS = 150;
  private static final Type LONG = Types.LongType.get();
  private static final Type STRING = Types.StringType.get();
  private static final Type DECIMAL = Types.DecimalType.of(25, 2);
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", LONG),
          optional(2, "colour", STRING),
          optional(3, "note", STRING),
          optional(4, "prices", Types.ListType.ofRequired(5, DECIMAL)),
          required(6, "small", LONG));
  private static final List<Vector> COLUMNS =
      List.of(
          column(LONG, row -> Value.of(row * 0x9E3779B97F4A7C15L)),
          Dictionaries.encode(column(STRING, row -> row % 5 == 0 ? null : Value.of("c" + row % 3))),
          column(STRING, row -> Value.of("a note that compresses well, number " + row)),
          new ListVector(
              ROWS,
              null,
              IntStream.rangeClosed(0, ROWS).map(row -> row / 2 * 2).toArray(),
              column(DECIMAL, i -> IcebergValues.ofUnscaled(DECIMAL, BigInteger.valueOf(i - 50)))),
          column(LONG, row -> Value.of(row * 0x9E3779B97F4A7C15L >>> 40)));

  @TempDir Path folder;

  @Test
  void theGoldenFileIsRead() throws IOException {
    Path path = Files.write(folder.resolve(NAME), golden());
    StoredFile file = new StoredFile(path.toString(), Files.size(path), ROWS);

    for (int i = 0; i < COLUMNS.size(); i++) {
      assertThat(rows(TestFiles.read(file, SCHEMA.columns().get(i))))
          .isEqualTo(rows(COLUMNS.get(i)));
    }
  }

  @Test
  void theWriterMakesTheGoldenFile() throws IOException {
    Path path = folder.resolve(NAME);
    DataFileOptions options = new DataFileOptions(140, Codec.ZSTD, Set.of());
    DataFileWriter.write(TestFiles.STORAGE, path.toString(), SCHEMA, COLUMNS, options);

    assertThat(path).hasBinaryContent(golden());
  }

  private static byte[] golden() throws IOException {
    try (InputStream in = GoldenFileTest.class.getResourceAsStream("/golden/" + NAME)) {
      return in.readAllBytes();
    }
  }

  private static Vector column(Type type, IntFunction<Value> values) {
    return TestFiles.vectorOf(
        type, IntStream.range(0, ROWS).mapToObj(values).toArray(Value[]::new));
  }
}
