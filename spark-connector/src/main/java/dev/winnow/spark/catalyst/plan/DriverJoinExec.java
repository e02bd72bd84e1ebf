package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.join.KeyPath;
import dev.winnow.spark.catalyst.join.Plans;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Joins two sides of few rows on the driver. One is read first, and its keys prune the scans of the
 * other. Only the {@link DriverExec} above it runs it.
 */
public final class DriverJoinExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Seq<Attribute> output;
  private final transient EquiJoin join;
  private final Integer first;
  private final Seq<SparkPlan> sides;

  /** Public because Spark copies operators by reflection. */
  public DriverJoinExec(Seq<Attribute> output, EquiJoin join, Integer first, Seq<SparkPlan> sides) {
    this.output = output;
    this.join = join;
    this.first = first;
    this.sides = sides;
  }

  DriverJoinExec startingWith(int side) {
    return new DriverJoinExec(output, join, side, sides);
  }

  /** The keys from above that may prune one side. */
  <T> PassedKeys<T> passedTo(int side, PassedKeys<T> wanted) {
    boolean passes = Plans.passesKeys(join.type(), side);
    return wanted.below(
        column ->
            passes && column.references().subsetOf(sides.apply(side).outputSet()) ? column : null);
  }

  /** All keys that prune the side that is read second, given those of each key of the first. */
  <T> PassedKeys<T> passedToSecond(PassedKeys<T> wanted, Function<Expression, T> ofFirst) {
    int second = 1 - first;
    PassedKeys<T> passed = passedTo(second, wanted);
    for (int i = 0; i < join.leftKeys().size() && Plans.dropsUnmatched(join.type(), second); i++) {
      Expression column = KeyPath.column(join.keys(second).apply(i));
      if (column != null) {
        passed = passed.and(column, ofFirst.apply(join.keys(first).apply(i)));
      }
    }
    return passed;
  }

  List<InternalRow> rows(PassedKeys<SideKeys> wanted) {
    EquiJoin.Side one = read(first, passedTo(first, wanted));
    EquiJoin.Side other = read(1 - first, passedToSecond(wanted, key -> SideKeys.of(key, one)));
    return Interpreted.ifFew(
        one.rows().size() + other.rows().size(),
        () -> first == Plans.LEFT ? join.apply(one, other) : join.apply(other, one));
  }

  private EquiJoin.Side read(int side, PassedKeys<SideKeys> wanted) {
    DriverExec input = (DriverExec) sides.apply(side);
    return new EquiJoin.Side(input.joinedRows(wanted), input.output());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("a join on the driver gives its rows to the operator above");
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public Seq<SparkPlan> children() {
    return sides;
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new DriverJoinExec(output, join, first, plans);
  }

  /** The operator above compares the logical plan, which holds this join. */
  @Override
  public SparkPlan doCanonicalize() {
    Seq<Expression> none = Seqs.of(List.of());
    return new DriverJoinExec(
        canonical(output),
        new EquiJoin(join.type(), none, none, Option.empty()),
        first,
        sides.map(SparkPlan::canonicalized).toList());
  }

  @Override
  public String nodeName() {
    return "WinnowDriverJoin";
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(output, join, first, sides);
  }

  @Override
  protected List<String> details() {
    return List.of("On: " + join, "Reads First: " + (first == Plans.LEFT ? "left" : "right"));
  }
}
