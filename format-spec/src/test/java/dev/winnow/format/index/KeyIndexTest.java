package dev.winnow.format.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.Keys;
import dev.winnow.format.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyIndexTest {
  private static final Term.Column NUMBER =
      new Term.Column(Types.NestedField.required(1, "n", Types.LongType.get()));
  private static final Term.Column TEXT =
      new Term.Column(Types.NestedField.required(2, "t", Types.StringType.get()));
  private static final KeyIndex INDEX = new KeyIndex(List.of(NUMBER, TEXT));

  @TempDir Path folder;

  private static Keys keys(int from, int to) {
    return Keys.of(
        INDEX.columns(),
        IntStream.range(from, to)
            .mapToObj(n -> List.of(Value.of(n / 3), Value.of("key " + n % 3)))
            .toList());
  }

  private FileIndexes build(int rows) {
    StoredFile owner = new StoredFile("/data/golden.parquet", 12_345, rows);
    IndexBuilder builder = new IndexBuilder(1024);
    builder.add(INDEX, keys(0, rows).columns());
    builder.write(IndexedFile.STORAGE, folder.resolve("key.index").toString(), owner);
    return FileIndexes.open(
        IndexedFile.STORAGE, owner, List.of(folder.resolve("key.index").toString()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 1023, 1024, 1025, 65_536})
  void everyKeyGetsItsRowAndFewAbsentOnesGetAny(int rows) {
    try (FileIndexes indexes = build(rows)) {
      long[] hashes = keys(0, rows).hashes();
      for (int row = 0; row < rows; row++) {
        assertThat(indexes.keyRows(INDEX, new long[] {hashes[row]}).contains(row)).isTrue();
      }
      assertThat(indexes.keyRows(INDEX, keys(rows, rows + 10_000).hashes()).getCardinality())
          .isLessThan(70);
    }
    assertThat(folder.resolve("key.index").toFile().length()).isLessThan(200 + 4L * rows);
  }

  @Test
  void theSameKeysStillGiveTheSameBytes() throws IOException {
    build(3000).close();
    try (InputStream golden = getClass().getResourceAsStream("/golden/key.index")) {
      assertThat(folder.resolve("key.index")).hasBinaryContent(golden.readAllBytes());
    }
  }

  @Test
  void theHashAndThePartKeyAreThoseOfTheSpecification() {
    assertThat(Keys.of(INDEX.columns(), List.of(List.of(Value.of(0), Value.of("abc")))).hashes())
        .containsExactly(0x99770dd00b23bceaL);
    assertThat(INDEX.partKey()).isEqualTo("key()c1,b2");
  }
}
