package dev.winnow.spark.catalyst.change;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.write.InputQuery;
import dev.winnow.spark.change.Action;
import dev.winnow.spark.change.ChangeRows;
import dev.winnow.spark.scan.WinnowScan;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;
import scala.collection.immutable.Seq;

/** A statement's rows as Spark computes them. */
final class ChangeQuery implements ChangeRows {
  /** Writing this much takes one task about as long as a shuffle takes to start. */
  private static final long TRIVIAL_BYTES = 1 << 20;

  private final Statement statement;
  private final Dataset<Row> rows;
  private final List<QueryExecution> inputs;

  /** Takes the rows, and any query that has run before and given them some of its own. */
  ChangeQuery(Statement statement, Dataset<Row> rows, List<QueryExecution> inputs) {
    this.statement = statement;
    this.rows = rows;
    this.inputs = inputs;
  }

  /** The scan that alone finds just the rows of a DELETE or UPDATE, if there is one. */
  @Nullable WinnowScan soleScan() {
    LogicalPlan plan = rows.queryExecution().optimizedPlan();
    while (plan instanceof Project project) {
      plan = project.child();
    }
    return statement.source() == null ? Relations.scanOf(plan) : null;
  }

  @Override
  public StructType type() {
    return rows.schema();
  }

  @Override
  public Set<Action> actions() {
    return statement.actions();
  }

  @Override
  public boolean allowsRepeats() {
    return statement.allowsRepeats();
  }

  @Override
  public boolean isTrivial() {
    WinnowScan scan = soleScan();
    return scan != null
        && scan.plan().estimates().isCheap()
        && scan.plan().estimates().bytes() <= TRIVIAL_BYTES;
  }

  @Override
  public <T> T run(Function<JavaRDD<InternalRow>, T> job) {
    return new InputQuery(rows).run(job);
  }

  @Override
  public List<WinnowScan> scans() {
    return Stream.concat(Stream.of(rows.queryExecution()), inputs.stream())
        .flatMap(
            query ->
                asJava(
                    query
                        .optimizedPlan()
                        .collectWithSubqueries(
                            PartialFunction.<LogicalPlan, LogicalPlan>fromFunction(node -> node)))
                    .stream())
        .flatMap(node -> Stream.ofNullable(Relations.scanOf(node)))
        .toList();
  }

  @Override
  public boolean touchesRowsFrom(long address, TableVersion later) {
    LogicalPlan moved =
        rows.queryExecution()
            .analyzed()
            .transformUp(
                PartialFunction.fromFunction(
                    node ->
                        node instanceof DataSourceV2Relation relation
                                && relation.table() instanceof Target target
                            ? Relations.withTable(relation, new Target(target.name(), later))
                            : node));
    Seq<Attribute> output = moved.output();
    Expression isNew =
        new GreaterThanOrEqual(output.last(), new Literal(address, DataTypes.LongType));
    Expression isTouched =
        new Not(
            new EqualTo(output.apply(output.size() - 2), Expressions.number(Action.NONE.code())));
    return !Dataset.ofRows(rows.sparkSession(), new Filter(new And(isNew, isTouched), moved))
        .isEmpty();
  }
}
