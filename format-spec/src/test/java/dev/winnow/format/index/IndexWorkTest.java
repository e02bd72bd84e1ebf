package dev.winnow.format.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.TextPattern.Place;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.bitmap.BitmapKind;
import dev.winnow.format.index.bloom.BloomKind;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.index.kind.GranuleBounds;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.ValueRows;
import dev.winnow.format.index.minmax.MinMaxKind;
import dev.winnow.format.index.ngram.NgramKind;
import dev.winnow.format.index.token.TokenKind;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.VectorBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** How much each kind skips, reads and stores. */
class IndexWorkTest {
  private static final int ROWS = 200_000;
  private static final int GRANULE = 1024;
  private static final Term.Column NUMBER = IndexedFile.column(Types.LongType.get());
  private static final Term.Column TEXT = IndexedFile.column(Types.StringType.get());

  @TempDir Path folder;

  @Test
  void aColdBloomProbeReadsAFewKilobytesAndFindsOneGranule() throws IOException {
    IndexedFile file = file(new BloomKind(0.025, 1), NUMBER, row -> Value.of(row * 31L));
    try (FileIndexes indexes = file.open()) {
      RowSelection found =
          indexes.select(
              file.index(), is(NUMBER, Value.of(5000 * 31L)), RowSelection.unknown(ROWS));
      assertThat(found.count()).isEqualTo(GRANULE);
      assertThat(indexes.bytesRead()).isBetween(1L, 20_000L);
    }
    assertThat(Files.size(file.sidecar())).isLessThan(3L * ROWS);
    long falseFiles =
        LongStream.range(0, 10_000)
            .filter(key -> !file.select(is(NUMBER, Value.of(key * 31 + 1))).isEmpty())
            .count();
    assertThat(falseFiles).isLessThan(50);
  }

  @Test
  void aBloomFilterFindsElementsOfLists() {
    Term.Column tags = IndexedFile.column(Types.ListType.ofOptional(2, Types.LongType.get()));
    VectorBuilder.Lists lists = (VectorBuilder.Lists) VectorBuilder.of(tags.type());
    for (int row = 0; row < 100; row++) {
      for (int i = 0; i < row % 4; i++) {
        lists.elements().appendValue(Value.of(row * 10 + i));
      }
      lists.endList();
    }
    IndexedFile file = IndexedFile.of(folder, new BloomKind(0.001, 1), tags, lists.build(), 10);
    assertThat(file.select(new Filter.AnyElement(tags, ValueSet.of(Value.of(432)))).possible())
        .isEqualTo(RoaringBitmap.bitmapOfRange(40, 50));
    assertThat(file.index().serves(new Filter.In(tags, ValueSet.onlyNull(ValueKind.LONG))))
        .isFalse();
  }

  @Test
  void anIndexThatCostsMoreThanTheCandidatesIsNotRead() {
    IndexedFile file = file(new BitmapKind(), TEXT, row -> Value.of("item" + row));
    Filter.Leaf leaf = match(Place.END, "m77777");
    try (FileIndexes indexes = file.open()) {
      RowSelection fewRows = RowSelection.atMost(RoaringBitmap.bitmapOfRange(0, 500));
      assertThat(indexes.select(file.index(), leaf, fewRows)).isEqualTo(RowSelection.unknown(ROWS));
      assertThat(indexes.bytesRead()).isLessThan(5000);
    }
    assertThat(file.select(leaf).certain().toArray()).containsExactly(77_777);
  }

  @Test
  void bitmapsCountEachValueWithinRows() throws IOException {
    IntFunction<@Nullable Value> skewed =
        row -> row % 10 == 0 ? null : Value.of(row % 3 == 0 ? -1 : KeyHash.of(row) & 4095);
    IndexedFile file = file(new BitmapKind(), NUMBER, skewed);
    assertThat(Files.size(file.sidecar())).isLessThan(2L * ROWS);
    ValueRows bitmaps;
    try (FileIndexes indexes = file.open()) {
      bitmaps = indexes.bitmaps(NUMBER);
      assertThat(indexes.distinctCount(NUMBER)).isEqualTo(4097);
    }
    Files.delete(file.sidecar());
    SharedCache.clear();
    for (int step : new int[] {1, 7}) {
      int[] rows = IntStream.range(0, ROWS).filter(row -> row % step == 0).toArray();
      int[] expected = new int[4098];
      Arrays.stream(rows)
          .mapToObj(skewed)
          .forEach(value -> expected[value == null ? 4097 : (int) value.asLong() + 1]++);
      assertThat(bitmaps.countWithin(RoaringBitmap.bitmapOf(rows))).isEqualTo(expected);
    }
    assertThat(bitmaps.values().value(4096)).isEqualTo(Value.of(4095));
    assertThat(bitmaps.within(RoaringBitmap.bitmapOfRange(0, ROWS)).get(4097).getCardinality())
        .isEqualTo(ROWS / 10);
  }

  @Test
  void bitmapsCountAlikeWhicheverListsAreDecodedAlready() throws IOException {
    IndexedFile file = file(new BitmapKind(), NUMBER, row -> Value.of(row % 20));
    assertThat(file.select(is(NUMBER, Value.of(3))).count()).isEqualTo(ROWS / 20);
    RoaringBitmap wanted = RoaringBitmap.bitmapOfRange(0, 2005);
    int[] expected = IntStream.range(0, 21).map(code -> code < 5 ? 101 : 100).toArray();
    expected[20] = 0;
    List<ValueRows> loads = new ArrayList<>();
    for (int round = 0; round < 2; round++) {
      try (FileIndexes indexes = file.open()) {
        loads.add(indexes.bitmaps(NUMBER));
      }
      assertThat(loads.get(round).countWithin(wanted)).isEqualTo(expected);
    }
    Files.delete(file.sidecar());
    SharedCache.clear();
    for (ValueRows bitmaps : loads) {
      assertThat(bitmaps.countWithin(wanted)).isEqualTo(expected);
      assertThat(bitmaps.within(wanted).stream().mapToInt(RoaringBitmap::getCardinality).toArray())
          .isEqualTo(expected);
    }
  }

  @Test
  void boundsAreCertainOfTheGranulesInsideARange() {
    IndexedFile file = file(MinMaxKind.EACH_GRANULE, NUMBER, Value::of);
    RowSelection found =
        file.select(new Filter.In(NUMBER, ValueSet.between(Value.of(1000), Value.of(4000))));
    assertThat(found.possible()).isEqualTo(RoaringBitmap.bitmapOfRange(0, 4 * GRANULE));
    assertThat(found.certain()).isEqualTo(RoaringBitmap.bitmapOfRange(GRANULE, 3 * GRANULE));
  }

  @Test
  void boundsOfLongStringsSayThatTheyAreCut() {
    try (FileIndexes indexes =
        file(MinMaxKind.EACH_GRANULE, TEXT, row -> Value.of("a".repeat(65))).open()) {
      GranuleBounds bounds = indexes.bounds(TEXT);
      assertThat(bounds.isTruncated()).isTrue();
      assertThat(bounds.max().value(0)).isEqualTo(Value.of("a".repeat(63) + "b"));
    }
  }

  @Test
  void gramsFindChineseTextAndTokensOnlyWholeWords() {
    IntFunction<@Nullable Value> lines =
        row -> Value.of(row == 5000 ? "错误：数据库连接 timeout42 at 10.0.0.1" : "正常 request " + row % 9);
    IndexedFile grams = file(new NgramKind(2, 1), TEXT, lines);
    assertThat(grams.select(match(Place.ANYWHERE, "连接")).count()).isEqualTo(GRANULE);
    assertThat(grams.index().serves(match(Place.ANYWHERE, "连"))).isFalse();
    IndexedFile tokens = file(new TokenKind(1), TEXT, lines);
    assertThat(tokens.select(match(Place.TOKENS, "10.0.0.1")).count()).isEqualTo(GRANULE);
    assertThat(tokens.select(match(Place.ANYWHERE, "t42 at 1")).count()).isEqualTo(GRANULE);
    assertThat(tokens.select(match(Place.TOKENS, "timeout")).count()).isZero();
    assertThat(tokens.index().serves(match(Place.ANYWHERE, "timeout"))).isFalse();
  }

  @Test
  void textWithMillionsOfGramsIsIndexedInStretches() {
    IntFunction<@Nullable Value> unique =
        row -> Value.of(Long.toString(KeyHash.of(row), 36) + Long.toString(KeyHash.of(-row), 36));
    IndexedFile file = file(new NgramKind(6, 1), TEXT, unique);
    for (int row = 0; row < ROWS; row += 9973) {
      RowSelection found = file.select(is(TEXT, unique.apply(row)));
      assertThat(found.possible().contains(row)).isTrue();
      assertThat(found.count()).isLessThanOrEqualTo(GRANULE);
    }
  }

  private IndexedFile file(IndexKind kind, Term.Column column, IntFunction<@Nullable Value> value) {
    return IndexedFile.of(
        folder, kind, column, IndexedFile.vector(column.type(), ROWS, value), GRANULE);
  }

  private static Filter.Leaf is(Term term, Value value) {
    return new Filter.In(term, ValueSet.of(value));
  }

  private static Filter.Leaf match(Place place, String text) {
    return new Filter.Match(TEXT, new TextPattern(place, Value.of(text)), false);
  }
}
