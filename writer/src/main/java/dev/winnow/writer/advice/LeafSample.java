package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.format.value.Value;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.SampledTerm;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a sample says of one leaf under any layout: its rows, and the slots that it wants. */
final class LeafSample {
  private final Filter.Leaf leaf;
  private final double share;
  private final int[] passing;
  private final int[] wantedBefore;
  private final int[] rangesBefore;
  private final boolean wantsNull;
  private final double nulls;
  private final double below;
  private final double above;

  LeafSample(Sample sample, Filter.Leaf leaf, double share) {
    SampledTerm term = sample.term(leaf.term());
    boolean[] passes = term.test(leaf);
    int values = term.distinct().size();
    this.leaf = leaf;
    this.share = share;
    this.passing = IntStream.range(0, passes.length).filter(row -> passes[row]).toArray();
    this.wantedBefore = new int[2 * values + 2];
    this.rangesBefore = new int[2 * values + 2];
    ValueSet envelope = leaf.envelope();
    int least = 2 * values;
    int most = 0;
    for (int i = 0; values > 0 && i < envelope.rangeCount(); i++) {
      int first = firstSlot(term, envelope.range(i).start());
      int last = lastSlot(term, envelope.range(i).end());
      Arrays.fill(wantedBefore, first + 1, last + 2, 1);
      rangesBefore[first + 1]++;
      least = Math.min(least, first);
      most = last;
    }
    Arrays.parallelPrefix(wantedBefore, Integer::sum);
    Arrays.parallelPrefix(rangesBefore, Integer::sum);
    double rows = sample.size();
    this.wantsNull = envelope.hasNull();
    this.nulls = term.rowsOf(values) / rows;
    this.below = term.rowsBefore(least / 2) / rows;
    this.above = (term.rowsBefore(values) - term.rowsBefore((most + 1) / 2)) / rows;
  }

  private static int firstSlot(SampledTerm term, Value start) {
    int code = term.codesBelow(start);
    return code < term.distinct().size() && term.value(code).equals(start)
        ? 2 * code + 1
        : 2 * code;
  }

  private static int lastSlot(SampledTerm term, @Nullable Value end) {
    int code = end == null ? term.distinct().size() : term.codesBelow(end);
    return end != null && code > 0 && end.equals(term.value(code - 1).successor())
        ? 2 * code - 1
        : 2 * code;
  }

  /** Of the table's rows. */
  double share() {
    return share;
  }

  /** The sampled rows that pass. */
  int[] passing() {
    return passing;
  }

  /** Whether bounds tell anything of the leaf's term. */
  boolean isAtomic() {
    return leaf.term().type().isPrimitiveType();
  }

  /** Whether all that lies within the wanted slots passes. */
  boolean isSet() {
    return isAtomic() && Probe.isSetOn(leaf.term(), leaf);
  }

  Term term() {
    return leaf.term();
  }

  boolean overlaps(CellBounds bounds, int cell) {
    return !isAtomic()
        || (wantsNull && bounds.hasNull(cell))
        || (bounds.high(cell) >= 0
            && wantedBefore[bounds.high(cell) + 1] > wantedBefore[bounds.low(cell)]);
  }

  /** The separate stretches of wanted values within a cell's bounds. */
  int ranges(CellBounds bounds, int cell) {
    return bounds.high(cell) < 0
        ? 1
        : Math.max(1, rangesBefore[bounds.high(cell) + 1] - rangesBefore[bounds.low(cell)]);
  }

  /** The chance that the bounds of this many rows, taken at random, overlap what is wanted. */
  double chanceOfOverlap(double rows) {
    double around =
        1 - Math.pow(below + nulls, rows) - Math.pow(above + nulls, rows) + Math.pow(nulls, rows);
    return isAtomic() ? Math.max(around, chanceOfAny(share, rows)) : 1;
  }

  /** The chance that some of these rows pass, if each does with a given one. */
  static double chanceOfAny(double each, double rows) {
    return each >= 1 ? 1 : -Math.expm1(rows * Math.log1p(-each));
  }
}
