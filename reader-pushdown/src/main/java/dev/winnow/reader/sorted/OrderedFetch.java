package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Term;
import dev.winnow.reader.Estimates;
import dev.winnow.reader.IndexScan;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.RowSource;
import java.util.List;

/** Fetches the few rows that an index found, and puts them back in its order. */
record OrderedFetch(List<Term.Column> columns, Ordering ordering) implements IndexScan.Reads {
  /** More pages than this are better read by several tasks, and their rows sorted. */
  private static final long MAX_PAGES = 100_000;

  /** Whether one task can read and hold the rows of a plan. */
  static boolean fits(ScanPlan plan) {
    Estimates estimates = plan.estimates();
    return estimates.pages() <= MAX_PAGES
        && estimates.maxRows() * estimates.rowBytes() <= Stretches.MAX_BYTES;
  }

  @Override
  public List<ScanPlan> plans() {
    return List.of();
  }

  @Override
  public List<RowSource> tasks(List<Split> ofFiles) {
    return List.of(new Ordered(new Chain(List.copyOf(ofFiles)), columns, ordering));
  }

  @Override
  public RowSource whole(Split ofFiles) {
    return tasks(List.of(ofFiles)).get(0);
  }
}
