package dev.winnow.reader;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Query;
import java.util.Map;

/**
 * Guesses what a scan returns if each value of a column is as common as any other. Skew can make
 * that far too low, so only a plan that can recover from it may trust it.
 */
public final class EvenSpread {
  /** Values go uncounted where they are too many for a dictionary, so each has few rows. */
  private static final double UNCOUNTED_REPEATS = 16;

  private final Query query;
  private final Estimates estimates;
  private final Map<Term.Column, Double> keyCounts;

  /** Is given how many values the keys of joins will leave to some columns. */
  public EvenSpread(ScanPlan plan, Map<Term.Column, Double> keyCounts) {
    this.query = plan.query();
    this.estimates = plan.estimates();
    this.keyCounts = keyCounts;
  }

  /** The share of the rows that the keys leave. Columns may go together, so one alone counts. */
  public double keptShare() {
    return keyCounts.entrySet().stream()
        .mapToDouble(keys -> share(keys.getKey(), keys.getValue()))
        .reduce(1, Math::min);
  }

  /** The rows that pass, before any aggregation. */
  public double rows() {
    double listed = 1;
    for (Term.Column column :
        query
            .filter()
            .leaves()
            .flatMap(leaf -> leaf.term().inputs().stream())
            .distinct()
            .toList()) {
      Integer values = estimates.listedValues(column);
      listed = values == null ? listed : Math.min(listed, share(column, values));
    }
    double passing = Math.max(estimates.minRows(), listed * estimates.fileRows());
    return Math.min(estimates.rows(), passing) * keptShare();
  }

  /** The rows or the groups that so many splits return together. */
  public double results(int splits) {
    Aggregation aggregation = query.aggregation();
    if (aggregation == null) {
      return query.hasLimit() ? rows() * splits : rows();
    }
    return Math.min(rows(), groups(aggregation) * splits);
  }

  /** Infinite where the values of a key are not counted. */
  private double groups(Aggregation aggregation) {
    return aggregation.keys().stream()
        .flatMap(key -> key.inputs().stream())
        .distinct()
        .mapToDouble(
            key -> Math.min(values(key), keyCounts.getOrDefault(key, Double.POSITIVE_INFINITY)))
        .reduce(1, (groups, values) -> groups * Math.max(1, values));
  }

  private double values(Term.Column column) {
    Long distinct = estimates.statistics(column).distinctCount();
    return distinct == null ? Double.POSITIVE_INFINITY : distinct;
  }

  private double share(Term.Column column, double wantedValues) {
    double values = values(column);
    double guess = Double.isInfinite(values) ? estimates.fileRows() / UNCOUNTED_REPEATS : values;
    return Math.min(1, wantedValues / Math.max(1, guess));
  }
}
