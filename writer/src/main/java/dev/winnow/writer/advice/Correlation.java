package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.writer.history.StandIns;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.SampledTerm;
import dev.winnow.writer.sample.Shares;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Finds tests that the same rows pass, as those of a city and of its country. */
record Correlation(Sample sample, Shares shares, StandIns standIns) {
  private static final int ENOUGH_ROWS = 8;

  /** More rows than chance gives, by so many standard deviations, are no chance. */
  private static final int DEVIATIONS = 4;

  /** How many times more rows pass all the parts than would if they were independent. */
  double lift(List<Filter> conjuncts) {
    List<Filter.Leaf> leaves =
        conjuncts.stream()
            .filter(Filter.Leaf.class::isInstance)
            .map(Filter.Leaf.class::cast)
            .sorted(Comparator.comparingDouble(shares::of))
            .toList();
    if (leaves.size() < 2) {
      return 1;
    }
    Filter.Leaf rarest = leaves.get(0);
    int[] rows = passing(rarest, IntStream.range(0, sample.size()).toArray());
    double lift = 1;
    for (Filter.Leaf leaf : leaves.subList(1, leaves.size())) {
      int[] left = passing(leaf, rows);
      double expected = rows.length * shares.of(leaf);
      if (rows.length < ENOUGH_ROWS || standIns.hasDrawn(leaf)) {
        lift *= Math.max(1, dependence(rarest, leaf) / shares.of(leaf));
      } else if (left.length > 1 + expected + DEVIATIONS * Math.sqrt(expected)) {
        lift *= left.length / expected;
      }
      rows = left;
    }
    return lift;
  }

  private int[] passing(Filter.Leaf leaf, int[] rows) {
    boolean[] passes = sample.term(leaf.term()).test(leaf);
    return Arrays.stream(rows).filter(row -> passes[row]).toArray();
  }

  /**
   * Where the constants show nothing, the columns may: this is near 1 if rows that agree in the
   * first list's term also agree in the other's, and 0 unless most do.
   */
  private double dependence(Filter.Leaf first, Filter.Leaf other) {
    if (!Shares.isList(first.envelope()) || !Shares.isList(other.envelope())) {
      return 0;
    }
    int[] causes = sample.term(first.term()).codes();
    int[] effects = sample.term(other.term()).codes();
    int[] lastRow = new int[sample.term(first.term()).distinct().size()];
    Arrays.fill(lastRow, -1);
    double pairs = 0;
    double agreeing = 0;
    for (int row = 0; row < causes.length; row++) {
      int code = causes[row];
      if (code < lastRow.length) {
        if (lastRow[code] >= 0) {
          pairs++;
          agreeing += effects[lastRow[code]] == effects[row] ? 1 : 0;
        }
        lastRow[code] = row;
      }
    }
    boolean isTelling = pairs >= ENOUGH_ROWS && chanceToAgree(sample.term(other.term())) <= 0.6;
    return isTelling && agreeing > 0.9 * pairs ? agreeing / pairs : 0;
  }

  private double chanceToAgree(SampledTerm term) {
    return IntStream.rangeClosed(0, term.distinct().size())
        .mapToDouble(code -> Math.pow((double) term.rowsOf(code) / sample.size(), 2))
        .sum();
  }
}
