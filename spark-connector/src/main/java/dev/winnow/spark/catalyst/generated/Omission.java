package dev.winnow.spark.catalyst.generated;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Relations;
import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedInlineTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import scala.collection.immutable.Seq;

/**
 * Finds the generated columns to which one write gives no value. Each way of matching columns
 * returns the query with nulls in their places, and is told of the columns of static partitions.
 */
final class Omission {
  private final DataSourceV2Relation target;
  private final WinnowTable table;
  private final List<String> generated;
  private final UnaryOperator<LogicalPlan> analyzer;
  private final LogicalPlan query;
  private final Set<String> omitted = new HashSet<>();

  Omission(DataSourceV2Relation target, LogicalPlan query, UnaryOperator<LogicalPlan> analyzer) {
    this.target = target;
    this.table = (WinnowTable) target.table();
    this.generated = Formula.allOf(table.readVersion()).stream().map(Formula::name).toList();
    this.analyzer = analyzer;
    this.query = analyzer.apply(query);
  }

  boolean isEmpty() {
    return omitted.isEmpty();
  }

  /** The table that takes the completed query. */
  DataSourceV2Relation table() {
    return Relations.withColumnsOf(target, table.omitting(omitted));
  }

  LogicalPlan byName(List<String> fixed) {
    return query.resolved()
        ? appended(query, new ArrayList<>(List.of(query.schema().fieldNames())), fixed)
        : query;
  }

  /** Adds the names of the columns that it adds to the list. */
  LogicalPlan byList(List<String> listed, List<String> fixed) {
    List<StructField> named =
        listed.stream()
            .flatMap(name -> fields().filter(field -> has(List.of(name), field.name())).limit(1))
            .toList();
    LogicalPlan rows = withDefaults(width -> named);
    // Spark's error for a list of the wrong length should show only what the user wrote.
    return rows.resolved() && rows.output().size() == listed.size()
        ? appended(rows, listed, fixed)
        : rows;
  }

  /** The query has either all the generated columns or none. */
  LogicalPlan byPosition(List<String> fixed) {
    List<StructField> all = fields().filter(field -> !has(fixed, field.name())).toList();
    List<StructField> plain =
        all.stream().filter(field -> !generated.contains(field.name())).toList();
    LogicalPlan rows = withDefaults(width -> width == plain.size() ? plain : all);
    if (!rows.resolved() || rows.output().size() != plain.size()) {
      return rows;
    }
    Iterator<Attribute> given = asJava(rows.output()).iterator();
    List<NamedExpression> columns = new ArrayList<>();
    all.forEach(field -> columns.add(plain.contains(field) ? given.next() : placeholder(field)));
    return new Project(Seqs.of(columns), rows);
  }

  private LogicalPlan appended(LogicalPlan rows, List<String> names, List<String> fixed) {
    List<NamedExpression> columns = new ArrayList<>(asJava(rows.output()));
    for (StructField field : table.schema().fields()) {
      if (generated.contains(field.name())
          && !has(names, field.name())
          && !has(fixed, field.name())) {
        columns.add(placeholder(field));
        names.add(field.name());
      }
    }
    return new Project(Seqs.of(columns), rows);
  }

  private Alias placeholder(StructField field) {
    return Aliases.of(defaultOf(field), field.name());
  }

  private Expression defaultOf(StructField field) {
    if (!generated.contains(field.name())) {
      return ResolveDefaultColumns.getDefaultValueExprOrNullLit(field).children().head();
    }
    omitted.add(field.name());
    return new Literal(null, field.dataType());
  }

  /**
   * The query with a value for each DEFAULT. Spark would supply them only later, and by the
   * positions of all the table's columns.
   *
   * @param columns gives the columns that a list of so many values is for
   */
  private LogicalPlan withDefaults(IntFunction<List<StructField>> columns) {
    return query.resolved() ? query : analyzer.apply(withDefaults(query, columns));
  }

  private LogicalPlan withDefaults(LogicalPlan node, IntFunction<List<StructField>> columns) {
    if (node instanceof UnresolvedInlineTable values) {
      List<Seq<Expression>> rows =
          asJava(values.rows()).stream()
              .map(row -> Seqs.<Expression>of(withDefaults(asJava(row), columns)))
              .toList();
      return new UnresolvedInlineTable(values.names(), Seqs.of(rows));
    } else if (node instanceof Project project && project.child().resolved()) {
      List<Expression> items =
          asJava(project.projectList()).stream().map(Expression.class::cast).toList();
      List<NamedExpression> named =
          withDefaults(items, columns).stream()
              .map(
                  item -> item instanceof NamedExpression same ? same : Aliases.of(item, "DEFAULT"))
              .toList();
      return new Project(Seqs.of(named), project.child());
    } else if (node instanceof WithCTE with) {
      return with.withNewPlan(withDefaults(with.plan(), columns));
    }
    return node.children().size() == 1 && !node.resolved()
        ? node.mapChildren(child -> withDefaults(child, columns))
        : node;
  }

  private List<Expression> withDefaults(
      List<Expression> row, IntFunction<List<StructField>> columns) {
    List<StructField> fields = columns.apply(row.size());
    return IntStream.range(0, row.size())
        .mapToObj(
            i -> i < fields.size() && isDefault(row.get(i)) ? defaultOf(fields.get(i)) : row.get(i))
        .toList();
  }

  static boolean isDefault(Expression value) {
    return value instanceof UnresolvedAttribute name
        && ResolveDefaultColumns.isExplicitDefaultColumn(name);
  }

  private Stream<StructField> fields() {
    return Arrays.stream(table.schema().fields());
  }

  static boolean has(List<String> names, String wanted) {
    return names.stream().anyMatch(name -> (boolean) SQLConf.get().resolver().apply(name, wanted));
  }
}
