package dev.winnow.writer.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Demand} without its constants, which is all that is ever stored of a query. Figures are
 * rounded to powers of two, so that like queries share a shape and no figure gives a constant away.
 */
public record Shape(Check filter, List<Integer> columns, long limit, ScanUse use) {
  public Shape {
    Objects.requireNonNull(filter);
    Objects.requireNonNull(use);
    columns = List.copyOf(columns);
  }

  /** Writes expressions in an engine's SQL, with placeholders for their fields. */
  public interface Speller {
    /** Null if the expression holds any constant. */
    @Nullable String sqlWithoutConstants(Term.Expression expression);
  }

  public static Shape of(Demand demand, Speller texts, ToDoubleFunction<Filter.Leaf> shares) {
    ScanUse use = demand.use();
    List<ScanUse.Join> joins =
        use.joins().stream()
            .map(
                join ->
                    new ScanUse.Join(
                        join.columns(),
                        (long) rounded((double) join.otherRows()),
                        join.isShuffled(),
                        join.otherBuckets()))
            .toList();
    return new Shape(
        Check.of(demand.filter(), texts, shares),
        demand.columns(),
        (long) rounded((double) demand.limit()),
        new ScanUse(joins, use.groups(), use.order(), use.onlyCounts()));
  }

  static double rounded(double figure) {
    return figure <= 0 ? 0 : Math.scalb(1.0, Math.getExponent(figure * Math.sqrt(2)));
  }
}
