package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static dev.winnow.writer.parquet.TestFiles.STORAGE;
import static dev.winnow.writer.parquet.TestFiles.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.parquet.ColumnReader;
import dev.winnow.reader.parquet.DataFileReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadCostTest {
  private static final int ROWS = 100_000;
  private static final int PAGE_BYTES = 1024 * Long.BYTES;
  private static final Types.NestedField NUMBER =
      Types.NestedField.required(1, "number", Types.LongType.get());

  private final long[] values = new Random(1).longs(ROWS).toArray();

  @TempDir Path folder;

  @Test
  void aWarmLookupReadsOnlyThePagesOfItsRows() {
    StoredFile file = write(new LongVector(ROWS, null, values));
    TestFiles.read(file, NUMBER);

    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      Vector found = reader.column(new Term.Column(NUMBER)).read(new int[] {5, 9, 70_000}, 3);

      assertThat(found.value(2)).isEqualTo(Value.of(values[70_000]));
      assertThat(reader.bytesRead()).isBetween(2L * PAGE_BYTES, 2L * PAGE_BYTES + 200);
    }
  }

  @Test
  void aScanInBatchesReadsEachByteOnce() {
    StoredFile file = write(new LongVector(ROWS, null, values));

    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      ColumnReader column = reader.column(new Term.Column(NUMBER));
      for (int row = 0; row < ROWS; row += 1000) {
        assertThat(column.read(range(row, row + 1000), 1000).value(999))
            .isEqualTo(Value.of(values[row + 999]));
      }
      assertThat(reader.bytesRead()).isLessThan(file.size() + PAGE_BYTES);
    }
  }

  @Test
  void codesComeBackAsWrittenOverOneDictionary() {
    long[] few = Arrays.stream(values).map(value -> value % 100).toArray();
    DictionaryVector coded = Dictionaries.encode(new LongVector(ROWS, null, few));
    StoredFile file = write(coded);

    DictionaryVector first = (DictionaryVector) TestFiles.read(file, NUMBER);
    DictionaryVector second = (DictionaryVector) TestFiles.read(file, NUMBER);

    assertThat(first.codes()).isEqualTo(Arrays.copyOf(coded.codes(), ROWS));
    assertThat(second.dictionary()).isSameAs(first.dictionary());
    assertThat(file.size()).isLessThan(ROWS * 5 / 4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"int", "long", "float", "double", "decimal(9, 2)", "date"})
  void aLargeDictionaryOfNumbersIsDecodedOnlyForManyRows(String name) {
    Type type = Types.fromPrimitiveString(name);
    Types.NestedField field = Types.NestedField.optional(1, "number", type);
    VectorBuilder numbers = VectorBuilder.of(type);
    for (long value : values) {
      long few = value % 10_000;
      numbers.appendValue(
          few % 7 == 0
              ? null
              : Value.of(SortableDouble.holds(type) ? SortableDouble.encode(few / 4.0) : few));
    }
    Vector written = numbers.build();
    StoredFile file = TestFiles.write(folder, field, Dictionaries.encode(written)).file();
    int[] some = IntStream.range(0, 50).map(i -> i * 1999).toArray();

    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      ColumnReader column = reader.column(new Term.Column(field));
      Vector found = column.read(some, some.length);
      assertThat(found).isInstanceOf(LongVector.class);
      assertThat(column.hasDictionary()).isTrue();
      assertThat(rows(found)).isEqualTo(rows(written.take(some, some.length))).containsNull();
      assertThat(column.read(range(0, 400), 400)).isInstanceOf(DictionaryVector.class);
    }
    DictionaryVector all = (DictionaryVector) TestFiles.read(file, field);
    assertThat(rows(all)).isEqualTo(rows(written));
    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      DictionaryVector found =
          (DictionaryVector) reader.column(new Term.Column(field)).read(some, some.length);
      assertThat(found.dictionary()).isSameAs(all.dictionary());
    }
  }

  @Test
  void pagesAreCompressedAgainOnceTheyShrink() {
    System.arraycopy(
        LongStream.range(0, ROWS).map(i -> i % 7).toArray(), 0, values, 20_000, 80_000);

    assertThat(write(new LongVector(ROWS, null, values)).size()).isLessThan(ROWS * Long.BYTES / 2);
  }

  @Test
  void numbersThatShareTheirHighBytesTakeOnlyTheLowOnes() throws IOException {
    Vector close =
        new LongVector(ROWS, null, Arrays.stream(values).map(v -> v | -1L << 40).toArray());
    StoredFile file = write(close);

    assertThat(file.size()).isBetween(5L * ROWS, 5L * ROWS + ROWS / 5);
    assertThat(rows(TestFiles.read(file, NUMBER))).isEqualTo(rows(close));
    assertThat(ParquetJava.read(file.location(), Types.StructType.of(NUMBER)))
        .isEqualTo(rows(new StructVector(ROWS, null, List.of(close))));
  }

  @Test
  void hugeValuesGetPagesOfTheirOwnAndSmallBatches() {
    int size = 3 << 20;
    int count = 40;
    byte[] data = new byte[size + count];
    data[size] = 1;
    int[] lengths = new int[count];
    Arrays.fill(lengths, size);
    Vector blobs = new BytesVector(count, null, data, range(0, count), lengths);
    Types.NestedField list =
        Types.NestedField.required(
            1, "blobs", Types.ListType.ofRequired(2, Types.BinaryType.get()));
    StoredFile file =
        TestFiles.write(folder, list, new ListVector(count, null, range(0, count + 1), blobs))
            .file();

    try (DataFileReader reader = DataFileReader.open(STORAGE, file)) {
      ColumnReader column = reader.column(new Term.Column(list));
      Vector one = ((ListVector) column.read(new int[] {17}, 1)).elements();

      assertThat(column.fit(range(0, count), count)).isEqualTo(21);
      assertThat(column.fit(new int[] {0, 39}, 2)).isEqualTo(2);
      assertThat(one.value(0).equals(blobs.value(17))).isTrue();
      assertThat(one.retainedBytes()).isLessThan(2L * size);
    }
  }

  @Test
  void aNullInARequiredColumnIsRefused() {
    assertThatThrownBy(() -> write(TestFiles.vectorOf(NUMBER.type(), Value.of(1), null)))
        .hasMessage("Column \"number\" is NOT NULL but holds a null");
  }

  private StoredFile write(Vector column) {
    return TestFiles.write(folder, NUMBER, column).file();
  }
}
