package dev.winnow.writer.sample;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.Arrays;
import java.util.Objects;

/** The values of one term in a sample, and what they tell of its values in the whole table. */
public final class SampledTerm {
  /** Rows that lie in this many granules are enough to count a share by. */
  static final int ENOUGH_GRANULES = 8;

  private final Sample sample;
  private final TermValues values;
  private final Vector distinct;
  private final int[] codes;
  private final int[] rowsBefore;
  private double rareRows = 1;
  private double distinctInTable;

  SampledTerm(Sample sample, TermValues values) {
    this.sample = sample;
    this.values = values;
    boolean isAtomic = values.type().isPrimitiveType();
    this.distinct = isAtomic ? values.distinct() : VectorBuilder.of(ValueKind.LONG).build();
    this.codes = isAtomic ? values.codes() : new int[sample.size()];
    this.rowsBefore = new int[distinct.size() + 2];
    for (int code : codes) {
      rowsBefore[code + 1]++;
    }
    Arrays.parallelPrefix(rowsBefore, Integer::sum);
    countRepeats();
  }

  /**
   * A pair of rows with one value is sampled with a known chance, which is far higher if they share
   * a granule. So the pairs that were seen tell how often a rare value occurs.
   */
  private void countRepeats() {
    int[] granules = new int[distinct.size() + 1];
    int[] lastGranule = new int[granules.length];
    int[] inGranule = new int[granules.length];
    double[] nearPairs = new double[granules.length];
    for (int row = 0; row < codes.length; row++) {
      int code = codes[row];
      if (granules[code] == 0 || lastGranule[code] != sample.granuleOf(row)) {
        lastGranule[code] = sample.granuleOf(row);
        granules[code]++;
        inGranule[code] = 0;
      }
      nearPairs[code] += 2 * inGranule[code]++;
    }
    double rows = 0;
    double others = 0;
    for (int code = 0; code < distinct.size(); code++) {
      if (granules[code] >= ENOUGH_GRANULES) {
        distinctInTable++;
      } else {
        double count = rowsOf(code);
        rows += count;
        others += nearPairs[code] / sample.shareOfGranule();
        others += (count * (count - 1) - nearPairs[code]) * sample.scale();
      }
    }
    rareRows = 1 + others / Math.max(1, rows);
    distinctInTable += rows * sample.scale() / rareRows;
  }

  public TermValues values() {
    return values;
  }

  /** Those other than null, ascending; none for a nested term. */
  public Vector distinct() {
    return distinct;
  }

  /** Each row's place in {@link #distinct()}; for a null, the one after the last. */
  public int[] codes() {
    return codes;
  }

  public Value value(int code) {
    return Objects.requireNonNull(distinct.value(code));
  }

  /** The sampled rows that have a lower code. */
  public int rowsBefore(int code) {
    return rowsBefore[code];
  }

  public int rowsOf(int code) {
    return rowsBefore[code + 1] - rowsBefore[code];
  }

  /** The code of the row at this place among the sorted ones that are not null. */
  public int codeAt(int place) {
    int found = Arrays.binarySearch(rowsBefore, 0, distinct.size(), place);
    return found >= 0 ? found : -found - 2;
  }

  /** How many of the distinct values are less than one. */
  public int codesBelow(Value value) {
    int low = 0;
    int high = distinct.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (value(middle).compareTo(value) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** About how many rows of the table hold a value that the sample has seldom or never. */
  public double rareRows() {
    return rareRows;
  }

  public double distinctInTable() {
    return Math.max(1, distinctInTable);
  }

  /** About how many values are distinct among so many rows. */
  public double distinctAmong(double rows) {
    return Math.max(1, -distinctInTable() * Math.expm1(-rows / distinctInTable()));
  }

  /** Which sampled rows pass a leaf on this term. */
  public boolean[] test(Filter.Leaf leaf) {
    if (!(values.vector() instanceof DictionaryVector coded) || coded.nulls() != null) {
      return leaf.test(values.vector());
    }
    boolean[] byCode = leaf.test(distinct);
    boolean[] passes = new boolean[codes.length];
    for (int row = 0; row < passes.length; row++) {
      passes[row] = byCode[codes[row]];
    }
    return passes;
  }
}
