package dev.winnow.spark.history;

import dev.winnow.format.filter.Filter;
import dev.winnow.spark.catalyst.filter.ExpressionText;
import dev.winnow.spark.catalyst.filter.KeptFilters;
import dev.winnow.writer.history.Demand;
import dev.winnow.writer.history.Runs;
import dev.winnow.writer.history.Shape;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** One run of a scan, with its constants. It never leaves the driver's memory. */
public final class RecordedScan {
  private static final int BYTES_A_UNIT = 4 << 10;
  private static final int BYTES_A_COLUMN = 20;

  private final long startMillis = System.currentTimeMillis();
  private final Demand demand;
  private final Tally tally;

  RecordedScan(Demand demand, Tally tally) {
    this.demand = unused(demand);
    this.tally = tally;
  }

  long startMillis() {
    return startMillis;
  }

  /** A copy, so that what evaluating it leaves behind goes with it. */
  public Demand demand() {
    return unused(demand);
  }

  private static Demand unused(Demand demand) {
    return new Demand(
        KeptFilters.unused(demand.filter()), demand.columns(), demand.limit(), demand.use());
  }

  /** About the memory that it keeps, where an ordinary scan is 1. */
  long weight() {
    long bytes =
        KeptFilters.bytes(demand.filter()) + (long) BYTES_A_COLUMN * demand.columns().size();
    return 1 + bytes / BYTES_A_UNIT;
  }

  /** Without its constants, and with the shares of rows that they select. */
  Runs shaped(ToDoubleFunction<Filter.Leaf> shares) {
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
