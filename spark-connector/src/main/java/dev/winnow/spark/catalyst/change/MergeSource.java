package dev.winnow.spark.catalyst.change;

import static dev.winnow.spark.catalyst.change.Expressions.all;
import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.write.InputQuery;
import dev.winnow.spark.write.Jobs;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.math.BigInt;

/**
 * Computes a MERGE's source once and keeps it, so that its keys can narrow the scan of the table
 * before the join starts. A join that must keep the source's other rows could not do that itself.
 */
final class MergeSource implements AutoCloseable {
  private record Key(Expression target, Expression source, boolean nullsMatch) {}

  private record Summary(long rows, long bytes, List<KeyValues> keys) implements Serializable {}

  private final SparkSession spark;
  private final LogicalPlan plan;
  private final Join join;
  private final List<Key> keys = new ArrayList<>();
  private final Dataset<Row> rows;
  private @Nullable JavaRDD<InternalRow> kept;

  /** Takes the analysed plan of a {@link ChangePlanner}. */
  MergeSource(SparkSession spark, LogicalPlan plan) {
    this.spark = spark;
    this.plan = plan;
    AttributeSet used = plan.references();
    LogicalPlan node = plan;
    while (!(node instanceof Join)) {
      node = node.children().head();
      used = used.$plus$plus(node.references());
    }
    join = (Join) node;
    FilterTranslator.conjuncts(join.condition().get()).forEach(this::addKey);
    // The tests of the source alone may be there to keep rows from a key that fails on them.
    Expression canMatch = testsOf(join.left());
    List<NamedExpression> columns = new ArrayList<>();
    keys.forEach(
        key ->
            columns.add(
                Aliases.of(
                    new If(canMatch, key.source(), new Literal(null, key.source().dataType())),
                    "key")));
    asJava(join.left().output()).stream().filter(used::contains).forEach(columns::add);
    rows = Dataset.ofRows(spark, new Project(Seqs.of(columns), join.left()));
  }

  private void addKey(Expression test) {
    if ((test instanceof EqualTo || test instanceof EqualNullSafe)
        && KeyValues.holds(test.children().head().dataType())) {
      for (int side = 0; side < 2; side++) {
        Expression target = test.children().apply(side);
        Expression source = test.children().apply(1 - side);
        if (readsOnly(target, join.right()) && readsOnly(source, join.left())) {
          keys.add(new Key(target, source, test instanceof EqualNullSafe));
        }
      }
    }
  }

  private Expression testsOf(LogicalPlan side) {
    return all(
        FilterTranslator.conjuncts(join.condition().get()).stream()
            .filter(test -> readsOnly(test, side)));
  }

  private static boolean readsOnly(Expression expression, LogicalPlan side) {
    return expression.references().nonEmpty()
        && expression.references().subsetOf(side.outputSet())
        && !SubqueryExpression.hasSubquery(expression);
  }

  QueryExecution query() {
    return rows.queryExecution();
  }

  /** Runs the source, and gives the plan that joins its rows to those that they can match. */
  LogicalPlan keep() {
    Summary summary = new InputQuery(rows).run(this::store);
    Statistics statistics =
        new Statistics(
            BigInt.apply(summary.bytes()),
            Option.apply(BigInt.apply(summary.rows())),
            AttributeMap$.MODULE$.empty(),
            false);
    LogicalPlan source =
        new LogicalRDD(
            query().analyzed().output(),
            requireNonNull(kept).rdd(),
            new UnknownPartitioning(0),
            Seqs.of(List.of()),
            false,
            Option.empty(),
            spark,
            Option.apply(statistics),
            Option.empty());
    Expression hasKeys =
        all(
            IntStream.range(0, keys.size())
                .mapToObj(
                    i ->
                        summary
                            .keys()
                            .get(i)
                            .test(keys.get(i).target(), keys.get(i).nullsMatch())));
    Expression isNeeded =
        new Or(new And(testsOf(join.right()), hasKeys), join.right().output().last());
    return withSides(plan, source, new Filter(isNeeded, join.right()));
  }

  private static LogicalPlan withSides(LogicalPlan node, LogicalPlan source, LogicalPlan target) {
    return node.withNewChildren(
        Seqs.of(
            node instanceof Join
                ? List.of(source, target)
                : List.of(withSides(node.children().head(), source, target))));
  }

  private Summary store(JavaRDD<InternalRow> input) {
    kept = input.map(InternalRow::copy);
    // Rows that are lost must fail the statement: computed again, they might have other keys.
    kept.rdd().localCheckpoint();
    List<DataType> types = keys.stream().map(key -> key.source().dataType()).toList();
    List<KeyValues> values = types.stream().map(KeyValues::new).toList();
    long[] totals = new long[2];
    Jobs.run(
        kept,
        part -> summarise(part, types),
        part -> {
          totals[0] += part.rows();
          totals[1] += part.bytes();
          IntStream.range(0, values.size()).forEach(i -> values.get(i).addAll(part.keys().get(i)));
        });
    return new Summary(totals[0], totals[1], values);
  }

  private static Summary summarise(Iterator<InternalRow> rows, List<DataType> types) {
    List<KeyValues> values = types.stream().map(KeyValues::new).toList();
    long count = 0;
    long bytes = 0;
    for (; rows.hasNext(); count++) {
      InternalRow row = rows.next();
      bytes +=
          row instanceof UnsafeRow sized
              ? sized.getSizeInBytes()
              : (long) Long.BYTES * row.numFields();
      for (int i = 0; i < values.size(); i++) {
        values.get(i).add(row, i);
      }
    }
    return new Summary(count, bytes, values);
  }

  @Override
  public void close() {
    if (kept != null) {
      // The RDD's own method would log a warning about the checkpoint.
      spark.sparkContext().unpersistRDD(kept.id(), false);
    }
  }
}
