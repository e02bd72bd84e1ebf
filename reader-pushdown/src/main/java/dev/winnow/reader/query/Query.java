package dev.winnow.reader.query;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a scan returns. A limit, a top-N and an aggregation hold within each split: the caller
 * combines the splits' results.
 *
 * @param runtimeFilter as exact as the filter, but known only once a join has run its other side
 * @param limit the most rows that the caller needs; with an order, the first ones in that order
 * @param aggregation if present, its results are returned instead of the columns
 */
public record Query(
    List<Term.Column> columns,
    Filter filter,
    Filter runtimeFilter,
    long limit,
    List<SortKey> order,
    @Nullable Aggregation aggregation)
    implements Serializable {
  private static final long NO_LIMIT = Long.MAX_VALUE;

  /** A top-N keeps its rows in memory; past this many, a sort that can spill is the better tool. */
  public static final int MAX_TOP_ROWS = 100_000;

  public Query(List<Term.Column> columns, Filter filter) {
    this(columns, filter, Filter.TRUE, NO_LIMIT, List.of(), null);
  }

  public Query withFilter(Filter other) {
    return new Query(columns, other, runtimeFilter, limit, order, aggregation);
  }

  public Query withLimit(long rows) {
    return new Query(columns, filter, runtimeFilter, rows, List.of(), null);
  }

  /** Each split returns its first rows, sorted. */
  public Query withTopN(List<SortKey> keys, int rows) {
    return new Query(columns, filter, runtimeFilter, rows, keys, null);
  }

  public Query withAggregation(Aggregation wanted) {
    return new Query(List.of(), filter, runtimeFilter, NO_LIMIT, List.of(), wanted);
  }

  /** Adds a filter of column tests alone, such as the keys of a join's other side. */
  public Query withRuntimeFilter(Filter added) {
    Filter both = Filter.and(List.of(runtimeFilter, added));
    return new Query(columns, filter, both, limit, order, aggregation);
  }

  public boolean hasLimit() {
    return limit != NO_LIMIT;
  }

  /** The columns that are read for the rows that pass the filter. */
  public List<Term.Column> resultInputs() {
    Stream<Term.Column> inputs =
        aggregation == null
            ? Stream.concat(columns.stream(), order.stream().map(SortKey::column))
            : aggregation.terms().stream().flatMap(term -> term.inputs().stream());
    return inputs.distinct().toList();
  }
}
