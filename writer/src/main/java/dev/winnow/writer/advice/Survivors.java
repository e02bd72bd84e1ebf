package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;

/**
 * What pruning leaves of each cell. Within a cell, leaves count as independent.
 *
 * @param granules the share of its granules that are left
 * @param density the share of the rows in those that are candidates
 * @param settled the share of its granules that are left and whose candidates are known to pass
 */
@SuppressWarnings("ArrayRecordComponent")
record Survivors(double[] granules, double[] density, double[] settled) {
  static Survivors ofGranules(double[] granules, double[] settled) {
    return new Survivors(granules, filled(granules.length, 1), settled);
  }

  private static Survivors all(int cells) {
    return ofGranules(filled(cells, 1), filled(cells, 1));
  }

  /** Of a whole filter, from those of its leaves. */
  static Survivors of(Filter filter, int cells, Function<Filter.Leaf, Survivors> byLeaf) {
    if (filter instanceof Filter.Leaf leaf) {
      return byLeaf.apply(leaf);
    } else if (filter instanceof Filter.Or any) {
      return any.parts().stream()
          .map(part -> of(part, cells, byLeaf))
          .reduce(Survivors::or)
          .orElseGet(() -> ofGranules(new double[cells], new double[cells]));
    }
    return filter.conjuncts().stream()
        .map(part -> of(part, cells, byLeaf))
        .reduce(Survivors::and)
        .orElseGet(() -> all(cells));
  }

  Survivors and(Survivors other) {
    return new Survivors(
        product(granules, other.granules),
        product(density, other.density),
        product(settled, other.settled));
  }

  /** With so many times the candidates, in the same granules. */
  Survivors denser(double factor) {
    return new Survivors(
        granules,
        Arrays.stream(density).map(share -> Math.min(1, share * factor)).toArray(),
        settled);
  }

  private Survivors or(Survivors other) {
    int cells = granules.length;
    Survivors union = new Survivors(new double[cells], new double[cells], new double[cells]);
    for (int cell = 0; cell < cells; cell++) {
      double left = either(granules[cell], other.granules[cell]);
      double rows =
          either(granules[cell] * density[cell], other.granules[cell] * other.density[cell]);
      double open =
          either(granules[cell] - settled[cell], other.granules[cell] - other.settled[cell]);
      union.granules[cell] = left;
      union.density[cell] = left == 0 ? 0 : Math.min(1, rows / left);
      union.settled[cell] = Math.max(0, left - open);
    }
    return union;
  }

  /** The table's rows in the granules that hold a candidate, without the settled ones if asked. */
  double rowsRead(Arrangement arrangement, boolean skipsSettled) {
    double rows = 0;
    double hit = 0;
    for (int cell = 0, known = -1; cell < granules.length; cell++) {
      double share = skipsSettled ? granules[cell] - settled[cell] : granules[cell];
      if (share > 0) {
        double granule = arrangement.rowsReadTogether(cell);
        // Most cells are like the one before, and this is where a search spends its time.
        if (known < 0
            || density[cell] != density[known]
            || granule != arrangement.rowsReadTogether(known)) {
          hit = LeafSample.chanceOfAny(density[cell], granule);
          known = cell;
        }
        rows += arrangement.rows(cell) * share * hit;
      }
    }
    return rows;
  }

  /** The table's files of which anything is left. */
  double files(Arrangement arrangement) {
    BitSet files = new BitSet();
    for (int cell = 0; cell < granules.length; cell++) {
      if (granules[cell] > 0) {
        files.set(arrangement.fileOf(cell));
      }
    }
    return files.cardinality() * arrangement.fileScale();
  }

  private static double either(double one, double other) {
    return one + other - one * other;
  }

  private static double[] product(double[] left, double[] right) {
    double[] product = new double[left.length];
    for (int cell = 0; cell < product.length; cell++) {
      product[cell] = left[cell] * right[cell];
    }
    return product;
  }

  private static double[] filled(int cells, double value) {
    double[] all = new double[cells];
    Arrays.fill(all, value);
    return all;
  }
}
