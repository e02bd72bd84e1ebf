package dev.winnow.format.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Answers rest on RoaringBitmap, some of whose releases err between its chunks of 65,536 rows. This
 * holds the shipped one to {@link BitSet}, on every mix of absent, full, sparse and dense chunks.
 */
class BitmapLibraryTest {
  private static final int CHUNK = 1 << 16;
  private static final int CHUNKS = 3;
  private static final int PAIRS = 40;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void combinesAndComparesLikeABitSet(int seed) {
    Random random = new Random(seed);
    for (int i = 0; i < PAIRS; i++) {
      BitSet left = draw(random);
      BitSet right = draw(random);
      RoaringBitmap a = bitmap(left, random);
      RoaringBitmap b = bitmap(right, random);
      BitSet both = with(left, right, BitSet::and);
      assertSame(RoaringBitmap.and(a, b), both);
      BitSet either = with(left, right, BitSet::or);
      assertSame(RoaringBitmap.or(a, b), either);
      assertSame(FastAggregation.naive_or(a, b), either);
      assertSame(RoaringBitmap.xor(a, b), with(left, right, BitSet::xor));
      assertSame(RoaringBitmap.andNot(a, b), with(left, right, BitSet::andNot));
      assertThat(RoaringBitmap.andCardinality(a, b)).isEqualTo(both.cardinality());
      assertThat(RoaringBitmap.intersects(a, b)).isEqualTo(!both.isEmpty());
      assertThat(a.contains(bitmap(both, random))).isTrue();
      int stranger = left.nextClearBit(edge(random));
      both.set(stranger);
      assertThat(a.contains(bitmap(both, random))).as("with %d", stranger).isFalse();
      assertSame(a, left);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void readsRangesLikeABitSet(int seed) {
    Random random = new Random(seed);
    for (int i = 0; i < PAIRS; i++) {
      BitSet rows = draw(random);
      RoaringBitmap bitmap = bitmap(rows, random);
      int start = edge(random);
      int end = Math.max(start + 1, edge(random));
      BitSet range = new BitSet();
      range.set(start, end);
      assertThat(bitmap.contains(start, end))
          .as("%d to %d", start, end)
          .isEqualTo(rows.nextClearBit(start) >= end);
      assertSame(bitmap.selectRange(start, end), with(rows, range, BitSet::and));
      assertSame(RoaringBitmap.flip(bitmap, (long) start, end), with(rows, range, BitSet::xor));
      assertSame(bitmap.limit(rows.get(0, end).cardinality()), rows.get(0, end));
      assertThat(bitmap.nextValue(start)).isEqualTo(rows.nextSetBit(start));
      PeekableIntIterator walk = bitmap.getIntIterator();
      walk.advanceIfNeeded(end);
      walk.advanceIfNeeded(start);
      assertThat(walk.hasNext() ? walk.next() : -1).isEqualTo(rows.nextSetBit(end));
    }
  }

  private static BitSet draw(Random random) {
    BitSet rows = new BitSet();
    for (int first = 0; first < CHUNKS * CHUNK; first += CHUNK) {
      switch (random.nextInt(6)) {
        case 0 -> random.ints(100, first, first + CHUNK).forEach(rows::set);
        case 1 -> random.ints(CHUNK / 8, first, first + CHUNK).forEach(rows::set);
        case 2 ->
            random.ints(9, first, first + CHUNK - 5000).forEach(at -> rows.set(at, at + 5000));
        case 3, 4 -> rows.set(first, first + CHUNK);
        default -> rows.clear(first, first + CHUNK);
      }
    }
    return rows;
  }

  /** A row next to the start of a chunk, or anywhere in one. */
  private static int edge(Random random) {
    int offset = random.nextBoolean() ? random.nextInt(-1, 2) : random.nextInt(CHUNK);
    return Math.max(0, random.nextInt(CHUNKS + 1) * CHUNK + offset);
  }

  private static RoaringBitmap bitmap(BitSet rows, Random random) {
    RoaringBitmap bitmap = BitSetUtil.bitmapOf(rows.toLongArray());
    if (random.nextBoolean()) {
      bitmap.runOptimize();
    }
    return bitmap;
  }

  private static BitSet with(BitSet left, BitSet right, BiConsumer<BitSet, BitSet> operation) {
    BitSet result = (BitSet) left.clone();
    operation.accept(result, right);
    return result;
  }

  private static void assertSame(RoaringBitmap actual, BitSet expected) {
    assertThat(BitSet.valueOf(BitSetUtil.toLongArray(actual)).toLongArray())
        .isEqualTo(expected.toLongArray());
    assertThat(actual.getCardinality()).isEqualTo(expected.cardinality());
  }
}
