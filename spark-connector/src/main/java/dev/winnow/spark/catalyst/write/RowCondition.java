package dev.winnow.spark.catalyst.write;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.FilterTranslator;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.types.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.V2ExpressionUtils;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.internal.SQLConf;
import scala.PartialFunction;
import scala.jdk.javaapi.CollectionConverters;

/** A predicate that names rows of a table, by the names of its columns. */
public final class RowCondition {
  /** Gives the condition over any rows that have the table's columns. */
  private final Function<Dataset<Row>, Column> condition;

  private final String text;

  private RowCondition(Function<Dataset<Row>, Column> condition, String text) {
    this.condition = condition;
    this.text = text;
  }

  public static RowCondition parse(String sql) {
    return new RowCondition(rows -> functions.expr(sql), sql);
  }

  /** The first part of each name in a condition. */
  public static List<String> names(String sql) {
    Expression parsed = CatalystSqlParser$.MODULE$.parseExpression(sql);
    return CollectionConverters.asJava(parsed.collectLeaves()).stream()
        .filter(UnresolvedAttribute.class::isInstance)
        .map(name -> ((UnresolvedAttribute) name).nameParts().head())
        .toList();
  }

  /** Whether {@link #of} takes these predicates. */
  public static boolean canExpress(Predicate[] conjuncts) {
    return Arrays.stream(conjuncts)
        .allMatch(part -> V2ExpressionUtils.toCatalyst(part).isDefined());
  }

  public static RowCondition of(Predicate[] conjuncts) {
    Expression all =
        Arrays.stream(conjuncts)
            .map(part -> V2ExpressionUtils.toCatalyst(part).get())
            .reduce(And::new)
            .orElse(Literal.TrueLiteral());
    return new RowCondition(
        rows -> ExpressionUtils.column(all),
        Arrays.stream(conjuncts).map(Predicate::toString).collect(Collectors.joining(" AND ")));
  }

  /** A condition that was resolved against one scan of the table. */
  static RowCondition ofResolved(Expression resolved) {
    return new RowCondition(rows -> rebind(resolved, rows), Terms.describe(resolved));
  }

  private static Column rebind(Expression resolved, Dataset<Row> rows) {
    LogicalPlan plan = rows.queryExecution().analyzed();
    Function<Expression, Expression> byName =
        node ->
            node instanceof AttributeReference column
                ? ((Attribute)
                    plan.resolve(Seqs.of(List.of(column.name())), SQLConf.get().resolver()).get())
                : node;
    return ExpressionUtils.column(
        resolved.transformUp(PartialFunction.fromFunction(byName::apply)));
  }

  /** The filter that passes exactly the table's rows for which the condition is true. */
  public Filter toFilter(TableVersion table) {
    LogicalPlan plan = matchesIn(table).optimizedPlan();
    plan = plan instanceof Project project ? project.child() : plan;
    Filter filter = null;
    if (plan instanceof LogicalRDD || plan instanceof LocalRelation) {
      filter = plan instanceof LogicalRDD ? Filter.TRUE : Filter.FALSE;
    } else if (plan instanceof org.apache.spark.sql.catalyst.plans.logical.Filter where
        && where.child() instanceof LogicalRDD rows) {
      // An attribute keeps the letter case in which it was typed.
      Expression exact =
          DataSourceStrategy$.MODULE$
              .normalizeExprs(Seqs.of(List.of(where.condition())), rows.output())
              .head();
      filter = new FilterTranslator(table.schema()).translate(exact);
    }
    if (filter == null) {
      throw new IllegalArgumentException(
          "The condition \"%s\" cannot name rows to remove: it must be deterministic, with no subquery and no user-defined function"
              .formatted(text));
    }
    return filter;
  }

  /** The names of the top-level columns that the condition reads. */
  public List<String> columns(TableVersion table) {
    LogicalPlan plan = matchesIn(table).analyzed();
    return CollectionConverters.asJava(plan.references().toSeq()).stream()
        .map(a -> a.name())
        .toList();
  }

  /** The rows with one more column, whose computation fails for a row outside the condition. */
  public Dataset<Row> enforcedOn(Dataset<Row> rows, TableVersion table) {
    List<String> names = columns(table);
    // Resolved on the table first, since only its columns say how a CHAR value is padded.

    Column passes = rebind(matchesIn(table).analyzed().expressions().head(), rows);
    Column[] values =
        names.stream()
            .map(name -> functions.col(QuotingUtils.quoteIdentifier(name)))
            .toArray(Column[]::new);
    Column message =
        functions.concat(
            functions.lit("A written row has " + names + " = "),
            functions.struct(values).cast("string"),
            functions.lit(
                ", outside the overwritten rows ("
                    + text
                    + "); filter the data or widen the condition"));
    return rows.select(
        functions.col("*"), functions.when(passes, true).otherwise(functions.raise_error(message)));
  }

  /** The condition as a filter on rows of which the optimizer knows nothing but the columns. */
  private QueryExecution matchesIn(TableVersion table) {
    Dataset<Row> rows = Relations.unknownRows(SparkTypes.toSpark(table));
    return rows.where(condition.apply(rows)).queryExecution();
  }

  @Override
  public String toString() {
    return text;
  }
}
