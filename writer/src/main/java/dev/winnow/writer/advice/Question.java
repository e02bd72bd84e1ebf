package dev.winnow.writer.advice;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.kind.Probe;
import dev.winnow.reader.prune.GeneratedFilters;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.ScanUse;
import dev.winnow.writer.history.StandIns;
import dev.winnow.writer.sample.Sample;
import dev.winnow.writer.sample.Shares;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One query of a workload.
 *
 * @param filter the demand's, with stand-ins for the keys that its joins would prune by, and with
 *     what it implies of generated columns
 * @param top for an ORDER BY with a limit, the values of its first column that the search visits
 * @param passing the share of the table's rows that pass the filter
 * @param lift how many times more that is than if its tests were independent
 * @param required the leaves of the query itself that all rows must pass, and that are sets of
 *     values
 * @param drawnPatterns those that stand in for stored ones, and so may be unlike them
 * @param fixed the terms whose values the filter lists
 */
record Question(
    int number,
    Demand demand,
    double runs,
    Filter filter,
    Filter.@Nullable Leaf top,
    double passing,
    double lift,
    List<Filter.Leaf> required,
    Set<Term> fixed,
    List<Filter.Leaf> drawnPatterns) {
  /** Past these a join's keys are not used one by one. */
  private static final int MAX_JOIN_KEYS = 200_000;

  private static final int MIN_ROWS_A_JOIN_KEY = 16;

  /** The search for top rows goes over the top a few times, while its threshold tightens. */
  private static final int PASSES_OVER_THE_TOP = 3;

  static Question of(
      int number, Demand demand, double runs, Sample sample, Shares shares, StandIns standIns) {
    Schema schema = sample.table().schema();
    List<Filter> parts = new ArrayList<>(demand.filter().conjuncts());
    for (ScanUse.Join join : demand.use().joins()) {
      Term.Column key = Term.Column.of(schema, join.columns().get(0));
      long keys = Math.max(1, join.otherRows());
      if (!join.isShuffled()
          && keys <= Math.min(MAX_JOIN_KEYS, sample.tableRows() / MIN_ROWS_A_JOIN_KEY)
          && keys <= sample.term(key).distinctInTable() / 2) {
        parts.add(standIns.keys(key, (int) keys));
      }
    }
    double lift = new Correlation(sample, shares, standIns).lift(demand.filter().conjuncts());
    double passing = lift * share(new Filter.And(parts), shares);
    parts.addAll(GeneratedFilters.implied(demand.filter(), sample.table()).conjuncts());
    Filter filter = new Filter.And(parts);
    Filter.Leaf top = null;
    double visited = PASSES_OVER_THE_TOP * demand.limit() / (passing * sample.tableRows());
    if (demand.limit() > 0 && !demand.use().order().isEmpty() && visited < 1) {
      ScanUse.Order first = demand.use().order().get(0);
      top = standIns.end(Term.Column.of(schema, first.column()), first.descending(), visited);
    }
    List<Filter.Leaf> required = sets(demand.filter());
    Set<Term> fixed =
        required.stream()
            .filter(leaf -> Shares.isList(leaf.envelope()))
            .map(Filter.Leaf::term)
            .collect(Collectors.toSet());
    List<Filter.Leaf> drawnPatterns =
        filter
            .leaves()
            .filter(leaf -> leaf instanceof Filter.Match && standIns.hasDrawn(leaf))
            .toList();
    return new Question(
        number, demand, runs, filter, top, passing, lift, required, fixed, drawnPatterns);
  }

  private static double share(Filter filter, Shares shares) {
    if (filter instanceof Filter.Leaf leaf) {
      return shares.of(leaf);
    }
    return filter instanceof Filter.Or any
        ? 1 - any.parts().stream().mapToDouble(p -> 1 - share(p, shares)).reduce(1, (a, b) -> a * b)
        : filter.conjuncts().stream().mapToDouble(p -> share(p, shares)).reduce(1, (a, b) -> a * b);
  }

  private static List<Filter.Leaf> sets(Filter filter) {
    return filter.conjuncts().stream()
        .filter(Filter.Leaf.class::isInstance)
        .map(Filter.Leaf.class::cast)
        .filter(leaf -> leaf.term().type().isPrimitiveType() && Probe.isSetOn(leaf.term(), leaf))
        .filter(leaf -> !leaf.envelope().hasEveryValue())
        .toList();
  }

  Optional<Filter.Leaf> required(Term term) {
    return required.stream().filter(leaf -> leaf.term().equals(term)).findFirst();
  }

  boolean fixes(Term term) {
    return fixed.contains(term);
  }

  /** The atomic fields that it tests or returns. */
  Stream<Integer> fields() {
    return Stream.concat(demand.filterColumns().flatMap(Demand::leafIds), demand.columns().stream())
        .distinct();
  }
}
