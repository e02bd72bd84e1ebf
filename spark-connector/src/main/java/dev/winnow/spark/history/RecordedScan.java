package dev.winnow.spark.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.reader.query.Query;
import dev.winnow.spark.catalyst.filter.ExpressionText;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.ScanUse;
import dev.winnow.writer.history.Shape;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** One run of a scan, with its constants. It never leaves the driver's memory. */
public record RecordedScan(long startMillis, Query query, ScanUse use, Tally tally) {
  private static final int RANGES_A_UNIT = 32;

  public Demand demand() {
    return Demand.of(query, use);
  }

  /** About the memory that it keeps, where an ordinary scan is 1. */
  int weight() {
    int ranges =
        query
            .filter()
            .leaves()
            .mapToInt(leaf -> leaf instanceof Filter.In in ? in.values().rangeCount() : 1)
            .sum();
    return 1 + ranges / RANGES_A_UNIT;
  }

  /** Without its constants, and with the shares of rows that they select. */
  public Runs shaped(ToDoubleFunction<Filter.Leaf> shares) {
    Tally.Figures figures = tally.value();
    return new Runs(
        Shape.of(demand(), ExpressionText::withoutConstants, shares),
        1,
        startMillis,
        figures.rowsRead(),
        figures.rowsReturned(),
        TimeUnit.NANOSECONDS.toMicros(figures.nanos()));
  }
}
