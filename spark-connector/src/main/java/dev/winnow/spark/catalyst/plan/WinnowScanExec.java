package dev.winnow.spark.catalyst.plan;

import dev.winnow.reader.ScanPlan;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Step;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.scan.ScanRun;
import dev.winnow.spark.scan.ScanText;
import dev.winnow.spark.vector.SparkValues;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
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

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  List<Object> arguments() {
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
  List<String> details() {
    return ScanText.lines(source.scan());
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
    return start();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("a Winnow scan gives batches, or rows to the driver");
  }

  /** All rows, read on the driver if that is cheap and otherwise by one job. */
  List<InternalRow> rows() {
    ScanPlan plan = source.scan().plan();
    if (!plan.estimates().isCheap()) {
      return start().gather();
    }
    List<InternalRow> rows = reader(plan).rows(plan.wholeSplit());
    scanMetrics().post(sparkContext());
    return rows;
  }

  private SplitRdd start() {
    ScanPlan plan = source.scan().plan();
    SplitReader reader = reader(plan);
    scanMetrics().post(sparkContext());
    return new SplitRdd(
        sparkContext(), plan.splits(session().leafNodeDefaultParallelism()), reader);
  }

  private SplitReader reader(ScanPlan plan) {
    ScanMetrics figures = scanMetrics();
    figures.add(plan.plannedCounters(), 0);
    source.scan().runs().add(new ScanRun(plan, figures::totals));
    return new SplitReader(SparkValues.fieldTypes(schema()), source.buffers(), figures);
  }

  private synchronized ScanMetrics scanMetrics() {
    if (metrics == null) {
      List<Step> steps = source.scan().plan().steps().stream().map(Explained::step).toList();
      metrics = new ScanMetrics(sparkContext(), steps);
    }
    return metrics;
  }
}
