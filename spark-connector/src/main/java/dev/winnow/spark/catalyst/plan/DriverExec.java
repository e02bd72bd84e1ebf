package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Filter;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.join.RuntimeFilterExec;
import dev.winnow.spark.vector.SparkValues;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * Runs the operators above a scan of few rows on the driver, which spares a shuffle, code
 * generation and, if the scan is cheap, the whole job.
 */
public final class DriverExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Seq<Attribute> output;
  private final transient DriverSteps steps;
  private final SparkPlan scan;

  public DriverExec(Seq<Attribute> output, DriverSteps steps, SparkPlan scan) {
    this.output = output;
    this.steps = steps;
    this.scan = scan;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(output, steps, scan);
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(scan));
  }

  @Override
  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new DriverExec(output, steps, children.head());
  }

  @Override
  public SparkPlan doCanonicalize() {
    return new DriverExec(canonical(output), steps, scan.canonicalized());
  }

  @Override
  public String nodeName() {
    return "WinnowDriver";
  }

  @Override
  protected List<String> details() {
    return steps.describe();
  }

  @Override
  public Partitioning outputPartitioning() {
    return SinglePartition$.MODULE$;
  }

  @Override
  public InternalRow[] executeCollect() {
    return run(rows -> rows, SparkPlan::executeCollect);
  }

  /** Computes the rows here or, if they prove too large for that, in a task. */
  private <T> T run(Function<InternalRow[], T> ofRows, Function<SparkPlan, T> ofTask) {
    try {
      return ofRows.apply(rows());
    } catch (DriverBudget.ExceededException e) {
      WinnowScanExec leaf =
          scan instanceof RuntimeFilterExec filtered ? filtered.scan() : (WinnowScanExec) scan;
      return ofTask.apply(steps.inOneTask(session(), leaf.isWorthShuffling()));
    }
  }

  private InternalRow[] rows() {
    List<InternalRow> scanned =
        scan instanceof RuntimeFilterExec filtered
            ? filtered.scan().rows(filtered.keys())
            : ((WinnowScanExec) scan).rows(Filter.TRUE);
    UnsafeProjection copier = Interpreted.copier(SparkValues.fieldTypes(schema()));
    return steps.apply(scanned).stream()
        .map(row -> row instanceof UnsafeRow ? row : copier.apply(row).copy())
        .toArray(InternalRow[]::new);
  }

  @Override
  public InternalRow[] executeTake(int count) {
    return run(
        rows -> Arrays.copyOf(rows, Math.min(count, rows.length)), task -> task.executeTake(count));
  }

  @Override
  public InternalRow[] executeTail(int count) {
    return run(
        rows -> Arrays.copyOfRange(rows, Math.max(0, rows.length - count), rows.length),
        task -> task.executeTail(count));
  }

  @Override
  public scala.collection.Iterator<InternalRow> executeToIterator() {
    return Seqs.of(Arrays.asList(executeCollect())).iterator();
  }

  /** What a broadcast calls. */
  @Override
  public Tuple2<Object, scala.collection.Iterator<InternalRow>> executeCollectIterator() {
    Seq<InternalRow> rows = Seqs.of(Arrays.asList(executeCollect()));
    return new Tuple2<>((long) rows.size(), rows.iterator());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    ClassTag<InternalRow> type = ClassTag.apply(InternalRow.class);
    return run(
        rows -> sparkContext().parallelize(Seqs.of(Arrays.asList(rows)), 1, type),
        SparkPlan::execute);
  }
}
