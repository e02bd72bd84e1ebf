package dev.winnow.spark.catalyst.plan;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.sorted.Ordering;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** Answers an ORDER BY from a sorted index, with no sort and no shuffle. */
final class IndexOrder {
  private IndexOrder() {}

  /** The operators that take the sort's place, or null if no index gives its order. */
  static @Nullable SparkPlan plan(Sort sort) {
    WinnowScanExec scan = scan(sort, Ordering.ALL_ROWS);
    return scan == null ? null : over(sort.child(), scan);
  }

  private static SparkPlan over(LogicalPlan node, WinnowScanExec scan) {
    return node instanceof Project project
        ? new ProjectExec(project.projectList(), over(project.child(), scan))
        : scan;
  }

  /**
   * The scan under a sort and its projections, which gives at least this many of its first rows.
   */
  static @Nullable WinnowScanExec scan(Sort sort, long rows) {
    ScanInput input = sort.global() ? ScanInput.of(sort) : null;
    if (input == null || SortedIndex.of(input.scan().version()).isEmpty()) {
      return null;
    }
    List<Ordering.Key> keys = new ArrayList<>();
    for (SortOrder order : asJava(sort.order())) {
      Term term = input.terms().of(input.inline(order.child()));
      if (term == null || !SparkValues.isOrdered(order.dataType())) {
        return null;
      }
      keys.add(
          new Ordering.Key(
              term,
              order.direction().equals(Descending$.MODULE$),
              order.nullOrdering().equals(NullsFirst$.MODULE$)));
    }
    Query query = input.scan().query();
    long limit = query.hasLimit() || rows > Query.MAX_TOP_ROWS ? query.limit() : rows;
    WinnowScan ordered = input.scan().inOrder(new Ordering(List.copyOf(keys), limit));
    return ordered == null
        ? null
        : new WinnowScanExec(
            sort.collectLeaves().head().output(), new ScanSource(ordered, null, false));
  }
}
