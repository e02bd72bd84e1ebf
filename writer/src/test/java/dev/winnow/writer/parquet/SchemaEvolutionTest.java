package dev.winnow.writer.parquet;

import static dev.winnow.format.vector.RandomVectors.rows;
import static dev.winnow.writer.parquet.TestFiles.read;
import static dev.winnow.writer.parquet.TestFiles.vectorOf;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.RandomVectors;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.parquet.DataFileReader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaEvolutionTest {
  private static final Type LONG = Types.LongType.get();
  private static final NestedField X = optional(2, "x", LONG);
  private static final NestedField ADDED = optional(9, "added", LONG);
  private static final NestedField SEVEN =
      NestedField.from(ADDED).withInitialDefault(Literal.of(7L)).build();

  /** {1}, null, {null}. */
  private static final Vector STRUCTS =
      new StructVector(
          3, new boolean[] {false, true, false}, List.of(vectorOf(LONG, Value.of(1), null, null)));

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "int;long",
        "float;double",
        "decimal(9,2);decimal(12,2)",
        "decimal(9,2);decimal(38,2)",
        "decimal(18,0);decimal(19,0)",
        "decimal(20,3);decimal(38,3)"
      })
  void aWidenedColumnKeepsItsValues(String narrow, String wide) {
    NestedField before = optional(1, "c", Types.fromPrimitiveString(narrow));
    NestedField after = optional(1, "renamed", Types.fromPrimitiveString(wide));
    for (int seed = 0; seed < 12; seed++) {
      RandomVectors random = new RandomVectors(seed);
      Vector values = random.vector(before, 1500);
      StoredFile file = TestFiles.write(folder, before, random.withDictionaries(values)).file();
      List<Value> widened =
          rows(values).stream()
              .map(
                  value ->
                      value == null ? null : IcebergValues.toJava(before.type(), (Value) value))
              .map(java -> java == null ? null : IcebergValues.fromJava(after.type(), java))
              .toList();

      // The narrow read fills the cache, which must not serve the wide one.
      assertThat(rows(read(file, before))).isEqualTo(rows(values));
      assertThat(rows(read(file, after))).isEqualTo(widened);
    }
  }

  @Test
  void anAddedColumnIsNullOrItsInitialDefault() {
    StoredFile file = structFile();

    assertThat(rows(read(file, ADDED))).containsExactly(null, null, null);
    assertThat(rows(read(file, SEVEN))).containsExactly(Value.of(7), Value.of(7), Value.of(7));
    assertThat(rows(read(file, optional(8, "list", Types.ListType.ofOptional(9, LONG)))))
        .containsExactly(null, null, null);
  }

  @Test
  void aStructWhoseWantedFieldsAreAllNewKeepsItsNulls() {
    StoredFile file = structFile();

    assertThat(rows(read(file, struct(SEVEN)))).containsExactly(list(7L), null, list(7L));
    assertThat(rows(read(file, struct()))).containsExactly(List.of(), null, List.of());
    assertThat(rows(read(file, struct(ADDED, X))))
        .containsExactly(list(null, 1L), null, list(null, null));
  }

  @Test
  void aNestedFieldReadAloneIsNullWhereItsStructIs() {
    NestedField newStruct = optional(20, "t", Types.StructType.of(SEVEN));
    try (DataFileReader reader = DataFileReader.open(TestFiles.STORAGE, structFile())) {
      assertThat(readAlone(reader, struct(X), X)).isEqualTo(list(1L, null, null));
      assertThat(readAlone(reader, struct(X, SEVEN), SEVEN)).isEqualTo(list(7L, null, 7L));
      assertThat(readAlone(reader, newStruct, SEVEN)).isEqualTo(list(null, null, null));
    }
  }

  @Test
  void aListOfStructsKeepsItsShapeWhenTheirFieldsAreReplaced() {
    Vector lists =
        new ListVector(3, new boolean[] {false, true, false}, new int[] {0, 0, 0, 3}, STRUCTS);
    StoredFile file = TestFiles.write(folder, listOf(Types.StructType.of(X)), lists).file();

    assertThat(rows(read(file, listOf(Types.StructType.of(SEVEN)))))
        .containsExactly(List.of(), null, Arrays.asList(list(7L), null, list(7L)));
  }

  @Test
  void valuesOfUnknownTypeAreNullsOfAnyLaterType() {
    Type unknown = Types.UnknownType.get();
    Vector nulls = vectorOf(unknown, null, null);
    Vector lists = new ListVector(2, null, new int[] {0, 2, 2}, nulls);
    StoredFile listFile = TestFiles.write(folder, listOf(unknown), lists).file();
    StoredFile flatFile = TestFiles.write(folder, optional(1, "c", unknown), nulls).file();

    for (Type type : List.of(unknown, Types.StringType.get())) {
      assertThat(rows(read(listFile, listOf(type)))).containsExactly(list(null, null), List.of());
      assertThat(rows(read(flatFile, optional(1, "c", type)))).containsExactly(null, null);
    }
  }

  @Test
  void aColumnOfAnotherTypeIsRefusedByName() {
    StoredFile file = structFile();

    assertThatThrownBy(() -> read(file, optional(2, "x", Types.StringType.get())))
        .hasMessageContainingAll(file.location(), "\"x\"", "string");
  }

  private static List<Object> readAlone(DataFileReader reader, NestedField top, NestedField field) {
    Term.Column column = Term.Column.of(new Schema(top), field.fieldId());
    return rows(reader.column(column).read(new int[] {0, 1, 2}, 3));
  }

  private StoredFile structFile() {
    return TestFiles.write(folder, struct(X), STRUCTS).file();
  }

  private static NestedField struct(NestedField... fields) {
    return optional(1, "s", Types.StructType.of(fields));
  }

  private static NestedField listOf(Type element) {
    return optional(5, "list", Types.ListType.ofOptional(6, element));
  }

  private static List<Value> list(Long... values) {
    return Arrays.stream(values).map(value -> value == null ? null : Value.of(value)).toList();
  }
}
