package dev.winnow.format.index.bitmap;

import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.index.encoding.ListBlocks;
import dev.winnow.format.index.encoding.Postings;
import dev.winnow.format.index.encoding.ValuePages;
import dev.winnow.format.index.kind.IndexReader;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.index.kind.ValueRows;
import dev.winnow.format.sidecar.Part;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.FastAggregation;
import org.roaringbitmap.RoaringBitmap;

/** Tests a leaf on each distinct value, and unites the rows of those that pass. */
public final class BitmapReader implements IndexReader {
  /** Up to this many cached bitmaps are united faster than their stored lists. */
  private static final int FEW_CODES = 16;

  /** A shorter list is decoded again faster than it is found in the cache. */
  private static final int CACHED_ROWS = 64;

  /** This many rows are decoded in the time that it takes to test one value. */
  private static final int ROWS_PER_STEP = 4;

  private static final int ALL_VALUES = -1;

  private final ValuePages values;
  private final ListBlocks lists;
  private final int rowCount;

  BitmapReader(ValuePages values, ListBlocks lists, int rowCount) {
    this.values = values;
    this.lists = lists;
    this.rowCount = rowCount;
  }

  public int valueCount() {
    return values.count();
  }

  @Override
  public @Nullable RowSelection select(Probe probe) {
    BitSet codes = values.passing(probe, false);
    if (codes == null) {
      return null;
    }
    // Each row has one code, so the rows of most codes are those that the others do not have.
    boolean isComplement = codes.cardinality() > (values.codeCount() + 1) / 2;
    if (isComplement) {
      codes.flip(0, values.codeCount());
    }
    int count = codes.cardinality();
    ListBlocks.Cursor cursor = lists.open(probe.part());
    RoaringBitmap rows;
    if (count <= FEW_CODES) {
      cursor.expect(() -> codes.stream().filter(code -> probe.part().findDerived(code) == null));
      RoaringBitmap[] each =
          codes.stream()
              .mapToObj(code -> rows(probe.part(), cursor, code))
              .toArray(RoaringBitmap[]::new);
      rows = count == 1 ? each[0] : FastAggregation.naive_or(each);
    } else if (probe.affords((long) rowCount * count / values.codeCount() / ROWS_PER_STEP)) {
      cursor.expect(codes::stream);
      rows = BitSetUtil.bitmapOf(Postings.union(cursor, codes));
    } else {
      return null;
    }
    return RowSelection.exactly(isComplement ? RoaringBitmap.flip(rows, 0L, rowCount) : rows);
  }

  /** A long list's block is left untouched once it is decoded, so that the cache can drop it. */
  private RoaringBitmap rows(Part part, ListBlocks.Cursor cursor, int code) {
    return !lists.isAlone(code) && cursor.count(code) < CACHED_ROWS
        ? Postings.of(cursor, code).toBitmap()
        : part.derived(
            code, () -> Postings.of(cursor, code).toBitmap(), RoaringBitmap::getLongSizeInBytes);
  }

  /** Reads the whole index. */
  public ValueRows load(Part part) {
    ListBlocks.Cursor cursor = lists.open(part);
    @Nullable RoaringBitmap[] decoded = new RoaringBitmap[values.count() + 1];
    lists
        .firstCodes()
        .filter(lists::isAlone)
        .forEach(code -> decoded[code] = part.findDerived(code));
    cursor.read(() -> lists.firstCodes().filter(code -> decoded[code] == null));
    Vector all = part.derived(ALL_VALUES, () -> values.all(part), Vector::retainedBytes);
    return new Loaded(part, cursor, decoded, all);
  }

  @Override
  public long retainedBytes() {
    return values.fences().retainedBytes() + lists.retainedBytes();
  }

  /** Holds each list either decoded, or in a block of its cursor. */
  private final class Loaded implements ValueRows {
    /** A list this long is counted faster as a bitmap than from its stored form. */
    private static final int LONG_LIST = 512;

    private final Part part;
    private final ListBlocks.Cursor cursor;
    private final @Nullable RoaringBitmap[] decoded;
    private final Vector all;

    Loaded(Part part, ListBlocks.Cursor cursor, @Nullable RoaringBitmap[] decoded, Vector all) {
      this.part = part;
      this.cursor = cursor;
      this.decoded = decoded;
      this.all = all;
    }

    @Override
    public Vector values() {
      return all;
    }

    @Override
    public List<RoaringBitmap> within(RoaringBitmap wanted) {
      return part.decode(
          () -> {
            List<RoaringBitmap> each =
                IntStream.range(0, decoded.length)
                    .mapToObj(code -> RoaringBitmap.and(rows(code), wanted))
                    .toList();
            requireTotal(each.stream().mapToInt(RoaringBitmap::getCardinality), wanted);
            return each;
          });
    }

    @Override
    public int[] countWithin(RoaringBitmap wanted) {
      return part.decode(
          () -> {
            int[] counts = count(wanted);
            requireTotal(Arrays.stream(counts), wanted);
            return counts;
          });
    }

    private static void requireTotal(IntStream counts, RoaringBitmap wanted) {
      if (counts.asLongStream().sum() != wanted.getLongCardinality()) {
        throw new IllegalStateException("the lists do not hold each row once");
      }
    }

    private RoaringBitmap rows(int code) {
      RoaringBitmap rows = decoded[code];
      return rows != null ? rows : BitmapReader.this.rows(part, cursor, code);
    }

    private int[] count(RoaringBitmap wanted) {
      int[] counts = new int[decoded.length];
      Arrays.setAll(
          counts, code -> decoded[code] == null ? cursor.count(code) : rows(code).getCardinality());
      if (wanted.contains(0L, rowCount)) {
        return counts;
      }
      long[] words = null;
      for (int code = 0; code < counts.length; code++) {
        if (counts[code] > 0 && (counts[code] >= LONG_LIST || decoded[code] != null)) {
          counts[code] = RoaringBitmap.andCardinality(rows(code), wanted);
        } else if (counts[code] > 0) {
          if (words == null) {
            words = Arrays.copyOf(BitSetUtil.toLongArray(wanted), (rowCount + 63) >>> 6);
          }
          counts[code] = Postings.of(cursor, code).countIn(words);
        }
      }
      return counts;
    }
  }
}
