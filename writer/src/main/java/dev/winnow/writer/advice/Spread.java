package dev.winnow.writer.advice;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * How the rows that pass a leaf lie in the real granules of an arrangement. A cell has far fewer
 * rows than a granule and spans many, so its own bounds would mislead both ways. They only tell
 * which of three cases holds: the values are scattered, gathered in some cells, or sorted.
 */
final class Spread {
  /** Fewer cells than chance gives, by so many standard deviations, are no chance. */
  private static final int DEVIATIONS = 4;

  private final Arrangement arrangement;

  /** By cell, the share of granules that bounds keep, and of those that they settle. */
  private final double[] kept;

  private final double[] settled;

  /** By cell, the share of granules that may hold a match, and of their rows that do. */
  private final double[] holding;

  private final double[] density;
  private final boolean isScattered;
  private final Map<Means, Survivors> left = new HashMap<>();

  private record Means(boolean hasBounds, boolean hasDictionary, double falseShare) {}

  /** All the rows that pass lie in buckets that hold a given share of the table. */
  Spread(Arrangement arrangement, LeafSample leaf, double inBuckets) {
    int cells = arrangement.cells();
    this.arrangement = arrangement;
    kept = new double[cells];
    settled = new double[cells];
    holding = new double[cells];
    density = new double[cells];
    CellBounds bounds = arrangement.bounds(leaf.term());
    int[] seen = new int[cells];
    for (int row : leaf.passing()) {
      seen[arrangement.cellOf(row)]++;
    }
    int[] overlapping = IntStream.range(0, cells).filter(c -> leaf.overlaps(bounds, c)).toArray();
    int occupied = (int) Arrays.stream(seen).filter(count -> count > 0).count();
    double seenShare = (double) leaf.passing().length / arrangement.sample().size();
    boolean isBounded =
        overlapping.length > 0
            && (bounds.isSorted() || isFewer(overlapping.length, leaf::chanceOfOverlap));
    // A stand-in, or a needle that was sampled by luck, shows where rows lie but not how many.
    boolean isCounted =
        leaf.passing().length >= 2 * Math.max(1, occupied)
            && leaf.share() > seenShare / 2
            && isFewer(occupied, rows -> LeafSample.chanceOfAny(seenShare, rows));
    isScattered = !isBounded && !isCounted;
    int[] where = isBounded ? overlapping : IntStream.range(0, cells).toArray();
    double even =
        leaf.share()
            * arrangement.sample().size()
            / inBuckets
            / Arrays.stream(where).map(arrangement::size).sum();
    double granule = arrangement.granuleRows(0);
    double keptByChance = leaf.chanceOfOverlap(granule);
    double settledByChance = leaf.isSet() ? Math.pow(leaf.share(), granule) : 0;
    for (int cell : where) {
      double inCell = (double) seen[cell] / arrangement.size(cell);
      double share = Math.min(1, isCounted ? inCell * leaf.share() / seenShare : even);
      kept[cell] = isBounded ? 1 : keptByChance;
      holding[cell] = 1;
      if (!isBounded) {
        settled[cell] = settledByChance;
      } else if (leaf.isSet() && inCell == 1 && (isCounted || seenShare == 1)) {
        settled[cell] = 1;
      } else if (leaf.isSet() && bounds.isSorted()) {
        double edges = bounds.runs(cell) * (double) leaf.ranges(bounds, cell);
        double atEdges = edges * arrangement.granuleRows(cell) / arrangement.rows(cell);
        kept[cell] = Math.min(1, share + atEdges);
        holding[cell] = kept[cell];
        settled[cell] = Math.max(0, share - atEdges);
      }
      density[cell] = share / holding[cell];
    }
  }

  /** Whether fewer cells have some property than the chance of it, by their rows, would give. */
  private boolean isFewer(int found, DoubleUnaryOperator chance) {
    double one = 0;
    double mean = 0;
    double variance = 0;
    for (int cell = 0; cell < arrangement.cells(); cell++) {
      if (cell == 0 || arrangement.size(cell) != arrangement.size(cell - 1)) {
        one = chance.applyAsDouble(arrangement.size(cell));
      }
      mean += one;
      variance += one * (1 - one);
    }
    return found < mean - DEVIATIONS * Math.sqrt(variance) - 0.5;
  }

  /** Whether the order of the rows has nothing to do with which of them pass. */
  boolean isScattered() {
    return isScattered;
  }

  /** What is left by an index that knows each row. */
  Survivors exactly() {
    return new Survivors(holding, density, holding);
  }

  /**
   * What is left by the term's bounds, by each file's dictionary, and by an index of granules that
   * keeps this share of those without a match; 1 stands for no index.
   */
  Survivors within(boolean hasBounds, boolean hasDictionary, double falseShare) {
    return left.computeIfAbsent(new Means(hasBounds, hasDictionary, falseShare), this::leftBy);
  }

  private Survivors leftBy(Means means) {
    boolean hasBounds = means.hasBounds();
    double falseShare = means.falseShare();
    double files =
        means.hasDictionary() && isScattered
            ? LeafSample.chanceOfAny(density[0], arrangement.rowsAFile())
            : 1;
    double[] granules = new double[kept.length];
    for (int cell = 0; cell < granules.length; cell++) {
      double bounded = Math.min(files, hasBounds ? kept[cell] : 1);
      double hit =
          falseShare == 1 || holding[cell] == 0
              ? 0
              : holding[cell]
                  * LeafSample.chanceOfAny(density[cell], arrangement.granuleRows(cell));
      granules[cell] = Math.min(bounded, hit + (bounded - hit) * falseShare);
    }
    return Survivors.ofGranules(granules, hasBounds ? settled : new double[granules.length]);
  }
}
