package dev.winnow.spark.catalyst.plan;

import dev.winnow.format.filter.Filter;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.join.RuntimeFilterExec;
import dev.winnow.spark.vector.SparkValues;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.SparkException;
import org.apache.spark.SparkThrowable;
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
 * Runs the operators above a scan or a join of few rows on the driver, which spares a shuffle, code
 * generation and, if the scan is cheap, the whole job.
 */
public final class DriverExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  /** How each SQLSTATE starts that blames a value. */
  private static final String DATA_ERROR_CLASS = "22";

  private final Seq<Attribute> output;
  private final transient DriverSteps steps;
  private final SparkPlan input;

  public DriverExec(Seq<Attribute> output, DriverSteps steps, SparkPlan input) {
    this.output = output;
    this.steps = steps;
    this.input = input;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(output, steps, input);
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(input));
  }

  @Override
  public SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
    return new DriverExec(output, steps, children.head());
  }

  @Override
  public SparkPlan doCanonicalize() {
    return new DriverExec(canonical(output), steps, input.canonicalized());
  }

  @Override
  public String nodeName() {
    return "WinnowDriver";
  }

  @Override
  protected List<String> details() {
    return steps.describe();
  }

  /** A join that outgrows the driver runs in any number of tasks. */
  @Override
  public Partitioning outputPartitioning() {
    return isJoin() ? super.outputPartitioning() : SinglePartition$.MODULE$;
  }

  @Override
  public InternalRow[] executeCollect() {
    return run(rows -> rows, SparkPlan::executeCollect);
  }

  /** Computes the rows here or, if they prove too many for that, in tasks. */
  <T> T run(Function<InternalRow[], T> ofRows, Function<SparkPlan, T> ofTasks) {
    InternalRow[] rows;
    try {
      rows = rows();
    } catch (Exception e) {
      // Spark's joins put off expressions until a row needs them, so they may not meet this error.
      boolean mayBeSpared = isJoin() && isAboutAValue(e);
      if (!(e instanceof DriverBudget.ExceededException || mayBeSpared)) {
        throw e;
      }
      return ofTasks.apply(
          isJoin()
              ? steps.inTasks(session())
              : steps.inOneTask(session(), scan().isWorthShuffling()));
    }
    return ofRows.apply(rows);
  }

  /** Some of Spark's expressions let Java's own errors through. A cancelled job must stay so. */
  private static boolean isAboutAValue(Exception error) {
    if (error instanceof SparkException checked) {
      return String.valueOf(checked.getSqlState()).startsWith(DATA_ERROR_CLASS);
    }
    return error instanceof SparkThrowable
        || error instanceof ArithmeticException
        || error instanceof IllegalArgumentException
        || error instanceof DateTimeException;
  }

  private boolean isJoin() {
    return input instanceof DriverJoinExec;
  }

  private WinnowScanExec scan() {
    return input instanceof RuntimeFilterExec filtered ? filtered.scan() : (WinnowScanExec) input;
  }

  private InternalRow[] rows() {
    List<InternalRow> rows =
        isJoin()
            ? joinedRows(PassedKeys.none())
            : steps.apply(
                scan()
                    .rows(
                        input instanceof RuntimeFilterExec filtered
                            ? filtered.keys()
                            : Filter.TRUE));
    UnsafeProjection copier = Interpreted.copier(SparkValues.fieldTypes(schema()));
    DriverBudget budget = new DriverBudget();
    return rows.stream()
        .map(row -> row instanceof UnsafeRow ? row : budget.copy(copier.apply(row)))
        .toArray(InternalRow[]::new);
  }

  /** The rows of a join or of one of its sides, which may lack those with other keys. */
  List<InternalRow> joinedRows(PassedKeys<SideKeys> wanted) {
    PassedKeys<SideKeys> passed = passedDown(wanted);
    return steps.apply(
        input instanceof DriverJoinExec join ? join.rows(passed) : scan().joinedRows(passed));
  }

  <T> PassedKeys<T> passedDown(PassedKeys<T> wanted) {
    return steps.passedDown(wanted);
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
    return run(DriverExec::iterator, SparkPlan::executeToIterator);
  }

  /** What a broadcast calls. */
  @Override
  public Tuple2<Object, scala.collection.Iterator<InternalRow>> executeCollectIterator() {
    return run(
        rows -> new Tuple2<>((long) rows.length, iterator(rows)),
        SparkPlan::executeCollectIterator);
  }

  private static scala.collection.Iterator<InternalRow> iterator(InternalRow[] rows) {
    return Seqs.of(Arrays.asList(rows)).iterator();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    ClassTag<InternalRow> type = ClassTag.apply(InternalRow.class);
    return run(
        rows -> sparkContext().parallelize(Seqs.of(Arrays.asList(rows)), 1, type),
        SparkPlan::execute);
  }
}
