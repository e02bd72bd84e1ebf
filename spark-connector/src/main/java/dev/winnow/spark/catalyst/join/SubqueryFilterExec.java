package dev.winnow.spark.catalyst.join;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.reader.query.Step;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.BuiltIns;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.plan.PlanNode;
import dev.winnow.spark.catalyst.plan.WinnowScanExec;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * Prunes a scan by the filter above it, once that filter's scalar subqueries have run. Spark offers
 * no such predicate to a scan, and still applies it afterwards.
 */
public final class SubqueryFilterExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Expression condition;
  private final SparkPlan scan;

  /** Public because Spark copies operators by reflection. */
  public SubqueryFilterExec(Expression condition, SparkPlan scan) {
    this.condition = condition;
    this.scan = scan;
  }

  /** Puts one below each filter that has a scalar subquery and reads from a scan. */
  static SparkPlan add(SparkPlan node) {
    if (node instanceof FilterExec filter
        && filter.child() instanceof WinnowScanExec scan
        && filter.condition().deterministic()
        && filter.condition().containsPattern(TreePattern.SCALAR_SUBQUERY())) {
      return Plans.withChild(
          node, 0, Plans.inPlaceOf(scan, new SubqueryFilterExec(filter.condition(), scan)));
    }
    return Plans.mapChildren(node, (side, child) -> add(child));
  }

  /** Only tests of plain columns, which cannot fail on a row that the filter would not reach. */
  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    WinnowScanExec source = (WinnowScanExec) scan;
    FilterTranslator translator = new FilterTranslator(source.source().scan().version().schema());
    return source.batches(
        Filter.and(
            FilterTranslator.conjuncts(condition).stream()
                .flatMap(conjunct -> Stream.ofNullable(translator.translate(folded(conjunct))))
                .flatMap(filter -> filter.conjuncts().stream())
                .filter(part -> part.leaves().allMatch(leaf -> leaf.term() instanceof Term.Column))
                .toList()));
  }

  private static Expression folded(Expression expression) {
    if (expression instanceof ScalarSubquery subquery) {
      return new Literal(subquery.eval(null), subquery.dataType());
    }
    Expression inner = expression.mapChildren(SubqueryFilterExec::folded);
    try {
      return inner.foldable() && BuiltIns.isPure(inner)
          ? new Literal(inner.eval(null), inner.dataType())
          : inner;
    } catch (Exception e) {
      // The filter raises the error, if a row gets that far.
      return inner;
    }
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return scan.execute();
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public Seq<Attribute> output() {
    return scan.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return scan.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return scan.outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Seqs.of(List.of(scan));
  }

  @Override
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> plans) {
    return new SubqueryFilterExec(condition, plans.head());
  }

  @Override
  public String nodeName() {
    return "WinnowSubqueryValues";
  }

  @Override
  protected List<Object> arguments() {
    return Arrays.asList(condition, scan);
  }

  @Override
  protected List<String> details() {
    return List.of(Step.Mechanism.RUNTIME.label() + ": [" + condition + "]");
  }
}
