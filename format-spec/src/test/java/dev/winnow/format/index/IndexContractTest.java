package dev.winnow.format.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.bloom.BloomKind;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.set.SetKind;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

/** What every kind of index must do. */
class IndexContractTest {
  private static final Term.Column TEXT = IndexedFile.column(StringType.get());
  private static final Filter.Leaf ABSENT = new Filter.In(TEXT, ValueSet.of(Value.of("zzzz")));

  @TempDir Path folder;

  static Stream<IndexKind> kinds() {
    return Stream.of(
        new MinMaxKind(1),
        new MinMaxKind(3),
        new DictionaryKind(),
        new BitmapKind(),
        new SetKind(100, 1),
        new SetKind(4, 2),
        new SetKind(0, 1),
        new BloomKind(0.025, 1),
        new BloomKind(0.9, 2),
        new BloomKind(1e-12, 1),
        new TokenKind(1),
        new NgramKind(3, 1),
        new NgramKind(1, 2));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void neverLosesARowAndIsCertainOnlyOfRowsThatMatch(IndexKind kind) {
    int narrowed = 0;
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(KeyHash.of(seed));
      Type type =
          seed % 2 == 0 && kind.typesInstead(LongType.get()) == null
              ? LongType.get()
              : StringType.get();
      RandomLeaves draw =
          new RandomLeaves(random, type, List.of(1, 5, 60, 20_000).get(random.nextInt(4)));
      Term.Column column = IndexedFile.column(type);
      Vector values = draw.vector(List.of(0, 1, 64, 700, 9000).get(random.nextInt(5)));
      IndexedFile file =
          IndexedFile.of(folder, kind, column, values, List.of(1, 7, 64).get(random.nextInt(3)));
      for (int i = 0; i < 40; i++) {
        Filter.Leaf leaf = draw.leaf(column);
        if (file.index().serves(leaf)) {
          RowSelection selected = file.select(leaf);
          RoaringBitmap matching = file.matching(leaf);
          String context = "seed " + seed + ", " + leaf;
          assertThat(RoaringBitmap.andNot(matching, selected.possible()).toArray())
              .as("lost rows, " + context)
              .isEmpty();
          assertThat(RoaringBitmap.andNot(selected.certain(), matching).toArray())
              .as("wrongly certain, " + context)
              .isEmpty();
          assertThat(selected.isEmpty() || selected.possible().last() < values.size())
              .as(context)
              .isTrue();
          assertThat(!(kind instanceof BitmapKind) || selected.isExact()).as(context).isTrue();
          narrowed += selected.count() < values.size() ? 1 : 0;
        }
      }
    }
    assertThat(narrowed).isGreaterThan(50);
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aFlippedBitAnywhereGivesTheSameAnswerOrAScan(IndexKind kind) throws IOException {
    IndexedFile file = words(kind);
    byte[] intact = Files.readAllBytes(file.sidecar());
    RowSelection answer = file.select(ABSENT);
    for (int at = 0; at < intact.length; at++) {
      byte[] damaged = intact.clone();
      damaged[at] ^= (byte) (1 << at % 8);
      Files.write(file.sidecar(), damaged);
      SharedCache.clear();
      assertThat(file.select(ABSENT)).as("byte " + at).isIn(answer, RowSelection.unknown(40));
      try (FileIndexes indexes = file.open()) {
        assertThat(indexes.needsBuilding(file.index())).as("byte " + at).isTrue();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aSwappedCutOrMissingSidecarKnowsNothing(IndexKind kind) throws IOException {
    IndexedFile swapped = words(kind);
    Files.copy(words(kind).sidecar(), swapped.sidecar(), StandardCopyOption.REPLACE_EXISTING);
    IndexedFile cut = words(kind);
    Files.write(cut.sidecar(), Arrays.copyOf(Files.readAllBytes(cut.sidecar()), 30));
    IndexedFile missing = words(kind);
    Files.delete(missing.sidecar());
    for (IndexedFile file : List.of(swapped, cut, missing)) {
      assertThat(file.select(ABSENT)).isEqualTo(RowSelection.unknown(40));
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aWarmProbeReadsNothing(IndexKind kind) throws IOException {
    IndexedFile file = words(kind);
    assertThat(file.select(ABSENT).isEmpty()).isTrue();
    Files.delete(file.sidecar());
    assertThat(file.select(ABSENT).isEmpty()).isTrue();
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void rowsOnWhichTheIndexedExpressionFailsStayCandidates(IndexKind kind) {
    Term term = failingOn(Value.of("word5"));
    IndexedFile file =
        IndexedFile.of(
            folder,
            kind,
            term,
            IndexedFile.vector(TEXT.type(), 40, row -> Value.of("word" + row / 5)),
            10);
    RowSelection selected = file.select(new Filter.In(term, ValueSet.of(Value.of("zzzz"))));
    assertThat(selected.possible().contains(20L, 30L)).isTrue();
    assertThat(selected.count()).isLessThan(40);
    Filter.Leaf isNull = new Filter.In(term, ValueSet.onlyNull(ValueKind.BYTES));
    assertThat(file.select(isNull).certain().toArray()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void aTestThatFailsOnAStoredValueDecidesNothing(IndexKind kind) {
    IndexedFile file = words(kind);
    Filter.Leaf leaf = new Filter.In(failingOn(Value.of("word1")), ValueSet.of(Value.of("zzzz")));
    assertThat(!file.index().serves(leaf) || file.select(leaf).equals(RowSelection.unknown(40)))
        .isTrue();
  }

  private IndexedFile words(IndexKind kind) {
    return IndexedFile.of(
        folder,
        kind,
        TEXT,
        IndexedFile.vector(TEXT.type(), 40, row -> Value.of("word" + row / 10)),
        10);
  }

  private static Term failingOn(Value poison) {
    Term.Evaluator evaluator =
        inputs -> {
          Vector input = inputs.get(0);
          if (IntStream.range(0, input.size()).anyMatch(row -> poison.equals(input.value(row)))) {
            throw new ArithmeticException("poison");
          }
          return input;
        };
    return new Term.Expression("risky", "risky(v)", List.of(TEXT), TEXT.type(), evaluator);
  }
}
