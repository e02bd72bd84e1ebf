package dev.winnow.spark.catalyst.plan;

import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.join.KeyPath;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortOrder$;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortBasedAggregationIterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** One of Spark's operators on rows in memory, computed by Spark's own expression code. */
sealed interface DriverStep {
  /** The rows that go in and come out stay valid. */
  List<InternalRow> apply(List<InternalRow> rows);

  String describe();

  /** The input's column whose rows may be dropped by the keys for an output column, or null. */
  default @Nullable Expression source(Expression column) {
    return null;
  }

  static UnsafeProjection projection(Seq<Expression> columns, Seq<Attribute> input) {
    UnsafeProjection projection = UnsafeProjection.create(columns, input);
    projection.initialize(0);
    return projection;
  }

  private static String describe(String label, Seq<? extends Expression> expressions) {
    return label + ": " + PlanNode.listed(expressions, SQLConf.get().maxToStringFields());
  }

  private static List<InternalRow> sorted(
      List<InternalRow> rows, Seq<SortOrder> order, Seq<Attribute> input) {
    return order.isEmpty() || rows.size() < 2
        ? rows
        : rows.stream().sorted(RowOrdering.create(order, input)).toList();
  }

  /** SELECT. */
  record Projecting(Seq<Expression> columns, Seq<Attribute> input) implements DriverStep {
    @Override
    public @Nullable Expression source(Expression column) {
      return KeyPath.column(
          Aliases.inline(column, columns.map(NamedExpression.class::cast).toList()));
    }

    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      UnsafeProjection projection = projection(columns, input);
      DriverBudget budget = new DriverBudget();
      return rows.stream().<InternalRow>map(row -> budget.copy(projection.apply(row))).toList();
    }

    @Override
    public String describe() {
      return DriverStep.describe("Select", columns);
    }
  }

  /** WHERE or HAVING. */
  record Filtering(Expression condition, Seq<Attribute> input) implements DriverStep {
    @Override
    public Expression source(Expression column) {
      return column;
    }

    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      BasePredicate predicate = Predicate$.MODULE$.create(condition, input);
      predicate.initialize(0);
      return rows.stream().filter(predicate::eval).toList();
    }

    @Override
    public String describe() {
      return "Keep: [" + condition + "]";
    }
  }

  /** ORDER BY. */
  record Sorting(Seq<SortOrder> order, Seq<Attribute> input) implements DriverStep {
    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      return sorted(rows, order, input);
    }

    @Override
    public String describe() {
      return DriverStep.describe("Order By", order);
    }
  }

  /** LIMIT. */
  record Taking(int count) implements DriverStep {
    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      return rows.subList(0, Math.min(count, rows.size()));
    }

    @Override
    public String describe() {
      return "First: " + count;
    }
  }

  /** OFFSET. */
  record Skipping(int count) implements DriverStep {
    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      return rows.subList(Math.min(count, rows.size()), rows.size());
    }

    @Override
    public String describe() {
      return "Offset: " + count;
    }
  }

  /** One phase of an aggregation. */
  record Aggregating(BaseAggregateExec phase) implements DriverStep {
    @Override
    public @Nullable Expression source(Expression column) {
      return KeyPath.below((SparkPlan) phase, column).stream()
          .map(KeyPath::key)
          .findFirst()
          .orElse(null);
    }

    @Override
    public List<InternalRow> apply(List<InternalRow> rows) {
      if (rows.isEmpty() && phase.groupingExpressions().nonEmpty()) {
        return rows;
      }
      var groups =
          new SortBasedAggregationIterator(
              0,
              phase.groupingExpressions(),
              phase.inputAttributes(),
              CollectionConverters.asScala(byGroup(rows).iterator()),
              phase.aggregateExpressions(),
              phase.aggregateAttributes(),
              phase.initialInputBufferOffset(),
              phase.resultExpressions(),
              MutableProjection::create,
              new SQLMetric("sum", 0));
      if (rows.isEmpty()) {
        return List.of(groups.outputForEmptyGroupingKeyWithoutInput());
      }
      List<InternalRow> results = new ArrayList<>();
      DriverBudget budget = new DriverBudget();
      while (groups.hasNext()) {
        results.add(budget.copy(groups.next()));
      }
      return results;
    }

    /** Brings each group's rows together: by hash, unless equal keys can differ in their bytes. */
    private List<InternalRow> byGroup(List<InternalRow> rows) {
      Seq<Expression> keys = phase.groupingExpressions().map(Expression.class::cast).toList();
      if (keys.isEmpty() || !keys.forall(key -> UnsafeRowUtils.isBinaryStable(key.dataType()))) {
        return sorted(
            rows,
            keys.map(key -> SortOrder$.MODULE$.apply(key, Ascending$.MODULE$, Seqs.of(List.of())))
                .toList(),
            phase.inputAttributes());
      }
      return RowsByKey.of(rows, keys, phase.inputAttributes()).values().stream()
          .flatMap(List::stream)
          .toList();
    }

    @Override
    public String describe() {
      return DriverStep.describe("Aggregate", phase.aggregateExpressions());
    }
  }
}
