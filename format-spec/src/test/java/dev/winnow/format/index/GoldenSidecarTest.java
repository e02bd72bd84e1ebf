package dev.winnow.format.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.bloom.BloomKind;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.encoding.Postings;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.sidecar.ByteSink;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the stored form of indexes to the specification's test values and to a stored sidecar. */
class GoldenSidecarTest {
  private static final int ROWS = 3000;
  private static final int GRANULE = 100;
  private static final StoredFile OWNER = new StoredFile("/data/golden.parquet", 12_345, ROWS);
  private static final Term.Column TEXT = IndexedFile.column(Types.StringType.get());
  private static final Term.Column NUMBER = IndexedFile.column(Types.LongType.get());

  private static final Vector TEXTS =
      IndexedFile.vector(
          TEXT.type(),
          ROWS,
          row ->
              row % 11 == 0 ? null : Value.of("größe " + row / 150 + (row % 2 == 0 ? " 数据" : "")));
  private static final Vector NUMBERS =
      IndexedFile.vector(NUMBER.type(), ROWS, row -> Value.of(3L * row - 1000));

  private static final List<Index> ON_TEXT =
      Stream.of(
              new MinMaxKind(1),
              new BitmapKind(),
              new SetKind(3, 1),
              new BloomKind(0.025, 2),
              new TokenKind(1),
              new NgramKind(3, 1))
          .map(kind -> Index.named("i", kind, TEXT))
          .toList();
  private static final List<Index> ON_NUMBER =
      Stream.of(new MinMaxKind(1), new DictionaryKind(), new BloomKind(0.025, 1))
          .map(kind -> Index.named("i", kind, NUMBER))
          .toList();

  @TempDir Path folder;

  static void write(Path sidecar) {
    IndexBuilder builder = new IndexBuilder(GRANULE);
    builder.add(ON_TEXT, TermValues.of(TEXT, List.of(TEXTS), GRANULE));
    builder.add(ON_NUMBER, TermValues.of(NUMBER, List.of(NUMBERS), GRANULE));
    builder.write(IndexedFile.STORAGE, sidecar.toString(), OWNER);
  }

  @Test
  void theSameValuesStillGiveTheSameBytes() throws IOException {
    write(folder.resolve("new.index"));
    assertThat(folder.resolve("new.index")).hasSameBinaryContentAs(golden());
  }

  @Test
  void theStoredSidecarStillAnswers() throws IOException {
    Path golden = golden();
    for (Index index : ON_TEXT) {
      IndexedFile file = new IndexedFile(index, TEXTS, OWNER, golden);
      Filter.Leaf leaf = new Filter.In(TEXT, ValueSet.of(Value.of("größe 12 数据")));
      assertThat(file.select(leaf).possible().contains(file.matching(leaf)))
          .as("%s", index)
          .isTrue();
      assertThat(file.select(leaf).count()).as("%s", index).isLessThan(ROWS / 2);
    }
    for (Index index : ON_NUMBER) {
      IndexedFile file = new IndexedFile(index, NUMBERS, OWNER, golden);
      assertThat(
              file.select(new Filter.In(NUMBER, ValueSet.of(Value.of(6500))))
                  .possible()
                  .contains(2500))
          .isTrue();
      assertThat(file.select(new Filter.In(NUMBER, ValueSet.of(Value.of(8001)))).isEmpty())
          .isTrue();
    }
  }

  @Test
  void hashesAndPostingsAreThoseOfTheSpecification() {
    assertThat(KeyHash.of(0)).isEqualTo(0xe220a8397b1dcdafL);
    assertThat(KeyHash.of(-1)).isEqualTo(0xe4d971771b652c20L);
    assertThat(KeyHash.of(Value.of(""))).isEqualTo(0x910a2dec89025cc1L);
    assertThat(KeyHash.of(Value.of("abc"))).isEqualTo(0x3e71d0ff463ac285L);
    assertThat(KeyHash.of(Value.of("winnow index"))).isEqualTo(0xb767a2fc3923cb54L);
    ByteSink postings = new ByteSink();
    Postings.write(new int[] {2, 3, 4, 5, 300}, 0, 5, 1000, postings);
    assertThat(HexFormat.of().formatHex(postings.toByteArray())).isEqualTo("030003a702");
    assertThat(ON_NUMBER.get(2).partKey()).isEqualTo("bloom_filter(fpp=0.025,granularity=1)c1");
  }

  private Path golden() throws IOException {
    Path copy = folder.resolve("golden.index");
    try (InputStream stored = getClass().getResourceAsStream("/golden/kinds.index")) {
      Files.copy(stored, copy);
    }
    return copy;
  }
}
