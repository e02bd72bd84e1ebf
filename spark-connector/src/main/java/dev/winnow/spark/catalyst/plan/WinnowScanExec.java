package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.Split;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.Step;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.join.Buckets;
import dev.winnow.spark.catalyst.join.KeyList;
import dev.winnow.spark.scan.ScanRun;
import dev.winnow.spark.scan.ScanText;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Runs a {@link WinnowScan}: as batches in tasks, or for the {@link DriverExec} above it. */
public final class WinnowScanExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Seq<Attribute> output;
  private final transient ScanSource source;
  private transient @Nullable ScanMetrics metrics;

  public WinnowScanExec(Seq<Attribute> output, ScanSource source) {
    this.output = output;
    this.source = source;
  }

  public ScanSource source() {
    return source;
  }

  /** The operator to put in this one's place. */
  public WinnowScanExec with(ScanSource changed) {
    WinnowScanExec copy = new WinnowScanExec(output, changed);
    copy.copyTagsFrom(this);
    return copy;
  }

  @Override
  public Partitioning outputPartitioning() {
    Buckets buckets = source.buckets();
    return buckets == null ? super.outputPartitioning() : buckets.partitioning(this);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    Buckets buckets = source.buckets();
    return buckets == null ? super.outputOrdering() : buckets.ordering(this);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(output, source);
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of());
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> none) {
    return new WinnowScanExec(output, source);
  }

  @Override
  public SparkPlan doCanonicalize() {
    return new WinnowScanExec(canonical(output), source);
  }

  @Override
  public String nodeName() {
    return "WinnowScan " + source.scan().tableName();
  }

  @Override
  protected List<String> details() {
    List<String> lines = new ArrayList<>(ScanText.lines(source.scan()));
    if (!source.runtimeColumns().isEmpty()) {
      lines.add(
          source.runtimeColumns().stream()
              .map(column -> column.name() + " IN (join keys)")
              .collect(Collectors.joining(" AND ", Step.Mechanism.RUNTIME.label() + ": [", "]")));
    }
    if (source.buckets() != null) {
      lines.addAll(source.buckets().describe());
    }
    return lines;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return scanMetrics().byName();
  }

  @Override
  public boolean supportsColumnar() {
    return !source.isForDriver();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return batches(Filter.TRUE);
  }

  /** The scan's batches, without the rows that fail a filter of join keys. */
  public RDD<ColumnarBatch> batches(Filter keys) {
    return start(plan(keys));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("a Winnow scan gives batches, or rows to the driver");
  }

  /** All rows, read on the driver if that is cheap and otherwise by one job. */
  List<InternalRow> rows(Filter keys) {
    // One task could not do the work of a large aggregate or top-N in the driver's place.
    return rows(plan(keys), isReduced() ? Double.POSITIVE_INFINITY : DriverBudget.MAX_BYTES);
  }

  private List<InternalRow> rows(ScanPlan plan, double maxBytes) {
    if (!plan.estimates().isCheap()) {
      return start(plan).gather(maxBytes, plan.estimates().maxRows());
    }
    List<InternalRow> rows = reader(plan).rows(plan.wholeSplit());
    scanMetrics().post(sparkContext());
    return rows;
  }

  /** The rows for a join on the driver. Keys that keep most of the values are not worth testing. */
  List<InternalRow> joinedRows(PassedKeys<SideKeys> wanted) {
    List<Filter> filters = new ArrayList<>();
    wanted
        .of(this, SideKeys::and)
        .forEach(
            (column, keys) -> {
              ValueSet values =
                  keys.atMost(KeyList.limit(source.scan().plan().estimates().statistics(column)));
              if (values != null) {
                filters.add(Filter.in(column, values));
              }
            });
    ScanPlan plan = plan(Filter.and(filters));
    // Indexes may already show that the guess was far too low.
    new DriverBudget().spendRows(isReduced() ? 0 : plan.estimates().minRows());
    return rows(plan, DriverBudget.MAX_BYTES);
  }

  /** Whether the driver's rows are few, but take too much reading for one task. */
  boolean isWorthShuffling() {
    return !isReduced() && !source.scan().plan().estimates().isCheap();
  }

  private boolean isReduced() {
    Query query = source.scan().plan().query();
    return query.aggregation() != null || query.hasLimit();
  }

  /** What is left to read under a filter of join keys. */
  public ScanPlan plan(Filter keys) {
    WinnowScan scan = source.scan();
    if (keys.equals(Filter.TRUE) || scan.isOrdered()) {
      return scan.plan();
    }
    WinnowScan filtered = scan.with(scan.query().withRuntimeFilter(keys));
    // The entries of an index are not in the table's buckets.
    return (source.buckets() == null ? filtered : filtered.fromDataFiles()).plan();
  }

  private SplitRdd start(ScanPlan plan) {
    Buckets buckets = source.buckets();
    List<Split> splits =
        buckets == null
            ? plan.splits(session().leafNodeDefaultParallelism())
            : buckets.splits(plan);
    SplitReader reader = reader(plan);
    scanMetrics().post(sparkContext());
    return new SplitRdd(sparkContext(), splits, reader);
  }

  private SplitReader reader(ScanPlan plan) {
    ScanMetrics figures = scanMetrics();
    figures.add(plan.plannedCounters(), 0);
    source.scan().runs().add(new ScanRun(plan, figures::totals));
    return new SplitReader(
        SparkValues.fieldTypes(schema()),
        source.buffers(),
        source.sieves(),
        figures,
        source.scan().begin());
  }

  private synchronized ScanMetrics scanMetrics() {
    if (metrics == null) {
      List<Step> steps =
          new ArrayList<>(source.scan().plan().steps().stream().map(Explained::step).toList());
      if (!source.runtimeColumns().isEmpty()) {
        steps.add(Step.Mechanism.RUNTIME.step());
      }
      metrics = new ScanMetrics(sparkContext(), steps);
    }
    return metrics;
  }
}
