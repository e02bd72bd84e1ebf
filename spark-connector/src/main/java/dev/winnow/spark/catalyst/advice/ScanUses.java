package dev.winnow.spark.catalyst.advice;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.Layout;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.plan.EarlyAggregates;
import dev.winnow.spark.scan.WinnowScan;
import dev.winnow.writer.history.ScanUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/**
 * Tells each scan of an optimised plan by which of its columns rows are joined, grouped, sorted.
 */
public final class ScanUses extends Rule<LogicalPlan> {
  public static final ScanUses INSTANCE = new ScanUses();

  private ScanUses() {}

  /** Changes nothing in the plan. */
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.containsPattern(TreePattern.JOIN())
        || plan.containsPattern(TreePattern.AGGREGATE())
        || plan.containsPattern(TreePattern.WINDOW())
        || plan.containsPattern(TreePattern.SORT())) {
      List<Source> all = new ArrayList<>();
      visit(plan, all);
      all.forEach(Source::tell);
    }
    return plan;
  }

  /** A scan, and what has been found above it. */
  private static final class Source {
    private final WinnowScan scan;
    private final Terms terms;

    /** The scan's columns, and their fields, under the names that they have further up. */
    private final Map<ExprId, Expression> columns = new HashMap<>();

    private final List<ScanUse.Join> joins = new ArrayList<>();
    private final List<List<Integer>> groups = new ArrayList<>();
    private List<ScanUse.Order> order = List.of();
    private boolean onlyCounts;

    Source(WinnowScan scan, LogicalPlan relation) {
      this.scan = scan;
      this.terms = new Terms(scan.version().schema());
      asJava(relation.output()).forEach(column -> columns.put(column.exprId(), column));
    }

    /** The atomic field that an expression is, at most widened; else null. */
    @Nullable Integer field(Expression expression) {
      Expression own = inScan(expression);
      Term.Column column = own == null ? null : terms.column(own);
      return column != null && column.type().isPrimitiveType() ? column.fieldId() : null;
    }

    List<Integer> fields(Collection<? extends Expression> keys) {
      return keys.stream().flatMap(key -> Stream.ofNullable(field(key))).distinct().toList();
    }

    private @Nullable Expression inScan(Expression expression) {
      Expression inner = Terms.withoutWidening(expression);
      if (inner instanceof GetStructField field) {
        Expression struct = inScan(field.child());
        return struct == null ? null : field.mapChildren(child -> struct);
      }
      return inner instanceof Attribute attribute ? columns.get(attribute.exprId()) : null;
    }

    void tell() {
      scan.usedAs(new ScanUse(joins, groups, order, onlyCounts));
    }
  }

  /** Returns the scans whose rows reach the node's output as they are, or joined or grouped. */
  private static List<Source> visit(LogicalPlan node, List<Source> all) {
    if (node instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof WinnowScan scan) {
      Source source = new Source(scan, node);
      all.add(source);
      return List.of(source);
    }
    List<Source> below = new ArrayList<>();
    asJava(node.children()).forEach(child -> below.addAll(visit(child, all)));
    if (node instanceof Join join && join.condition().isDefined()) {
      addJoin(join, below);
    }
    for (Source source : below) {
      if (node instanceof Aggregate aggregate && !EarlyAggregates.made(node)) {
        addGroup(asJava(aggregate.groupingExpressions()), source);
        source.onlyCounts |= onlyCounts(aggregate);
      } else if (node instanceof Window window) {
        addGroup(asJava(window.partitionSpec()), source);
      } else if (node instanceof Sort sort && source.order.isEmpty()) {
        addOrder(sort, source);
      }
      for (Expression expression : asJava(node.expressions())) {
        Expression own = expression instanceof Alias alias ? source.inScan(alias.child()) : null;
        if (own != null) {
          source.columns.put(((Alias) expression).exprId(), own);
        }
      }
    }
    return node instanceof LocalLimit || node instanceof Union ? List.of() : below;
  }

  private static void addGroup(List<Expression> keys, Source source) {
    List<Integer> fields = source.fields(keys);
    if (!fields.isEmpty()) {
      source.groups.add(fields);
    }
  }

  private static void addOrder(Sort sort, Source source) {
    source.order = new ArrayList<>();
    for (SortOrder key : asJava(sort.order())) {
      Integer field = source.field(key.child());
      if (field == null) {
        break;
      }
      source.order.add(new ScanUse.Order(field, !key.isAscending()));
    }
  }

  private static boolean onlyCounts(Aggregate aggregate) {
    LogicalPlan input = aggregate.child();
    while (input instanceof Project project) {
      input = project.child();
    }
    return input.children().isEmpty()
        && !aggregate.expressions().exists(output -> output.exists(ScanUses::needsEachRow));
  }

  private static boolean needsEachRow(Expression node) {
    return node instanceof AggregateFunction
        && !(node instanceof Count || node instanceof Min || node instanceof Max);
  }

  private static void addJoin(Join join, List<Source> sources) {
    List<Expression> left = new ArrayList<>();
    List<Expression> right = new ArrayList<>();
    Expression condition = join.condition().get();
    for (Expression part :
        condition instanceof And ? FilterTranslator.operands(condition) : List.of(condition)) {
      if (part instanceof EqualTo || part instanceof EqualNullSafe) {
        for (int side = 0; side < 2; side++) {
          Expression one = part.children().apply(side);
          Expression other = part.children().apply(1 - side);
          if (isOf(one, join.left()) && isOf(other, join.right())) {
            left.add(one);
            right.add(other);
          }
        }
      }
    }
    if (!left.isEmpty() && !sources.isEmpty()) {
      JoinSide first = new JoinSide(join.left(), buckets(sources, left));
      JoinSide second = new JoinSide(join.right(), buckets(sources, right));
      for (Source source : sources) {
        first.joinedTo(second, source.fields(left)).ifPresent(source.joins::add);
        second.joinedTo(first, source.fields(right)).ifPresent(source.joins::add);
      }
    }
  }

  private static boolean isOf(Expression key, LogicalPlan side) {
    return key.references().nonEmpty() && key.references().subsetOf(side.outputSet());
  }

  /** The bucket count of a scan that is distributed by some of the keys, or 0. */
  private static int buckets(List<Source> sources, List<Expression> keys) {
    for (Source source : sources) {
      Layout layout = source.scan.version().layout();
      List<Integer> key = layout.distributionKey().stream().map(Term.Column::fieldId).toList();
      if (!key.isEmpty() && source.fields(keys).containsAll(key)) {
        return layout.bucketCount();
      }
    }
    return 0;
  }
}
