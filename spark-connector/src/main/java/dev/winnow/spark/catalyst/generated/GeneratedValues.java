package dev.winnow.spark.catalyst.generated;

import static java.util.Objects.requireNonNull;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.types.FieldPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** Computes and checks the generated columns of the rows that a write adds. */
public final class GeneratedValues {
  private GeneratedValues() {}

  /**
   * The same columns, with the generated ones filled in.
   *
   * @param omitted those in which a null stands for no value; in any other it is a wrong one
   * @param deleteWhen names the rows of a change feed that need no value but their key's
   */
  public static org.apache.spark.sql.Dataset<Row> of(
      org.apache.spark.sql.Dataset<Row> rows,
      TableVersion table,
      Set<String> omitted,
      @Nullable String deleteWhen) {
    List<Formula> formulas = Formula.allOf(table);
    if (formulas.isEmpty()) {
      return rows;
    }
    Set<String> absent = new HashSet<>(omitted);
    absent.addAll(filledBySpark(rows.queryExecution().analyzed()));
    Dataset<Row> marked =
        (Dataset<Row>)
            rows.select(
                functions.col("*"),
                functions
                    .when(functions.expr(deleteWhen == null ? "false" : deleteWhen), true)
                    .otherwise(false));
    LogicalPlan input = marked.queryExecution().analyzed();
    List<Attribute> given = asJava(input.output()).subList(0, rows.schema().size());
    Map<String, Attribute> byName = new HashMap<>();
    given.forEach(column -> byName.putIfAbsent(column.name(), column));
    List<NamedExpression> columns = new ArrayList<>(given);
    for (Formula formula : formulas) {
      Attribute own = requireNonNull(byName.get(formula.name()));
      Expression value =
          formula.value(
              name -> requireNonNull(byName.get(name)),
              absent.contains(formula.name()) ? new IsNotNull(own) : Literal.TrueLiteral(),
              own);
      Expression isNeedless =
          identifiesRows(formula, table)
              ? new And(input.output().last(), new IsNotNull(own))
              : input.output().last();
      columns.set(given.indexOf(own), Aliases.of(new If(isNeedless, own, value), own.name()));
    }
    return Dataset.ofRows(marked.sparkSession(), new Project(Seqs.of(columns), input));
  }

  private static boolean identifiesRows(Formula formula, TableVersion table) {
    PrimaryKey key = table.primaryKey();
    int fieldId = table.schema().asStruct().field(formula.name()).fieldId();
    return key != null
        && key.columnsAndSequence().stream()
            .anyMatch(column -> FieldPath.ids(table.schema(), column.fieldId()).contains(fieldId));
  }

  /**
   * The columns that a write by name lacked, where {@link OmissionRule} was not there to see it.
   * Spark gives each a bare null, whereas it casts or renames a null of the user's.
   */
  private static List<String> filledBySpark(LogicalPlan query) {
    return query instanceof Project project
        ? asJava(project.projectList()).stream()
            .filter(
                column ->
                    column instanceof Alias alias
                        && alias.child() instanceof Literal constant
                        && constant.value() == null)
            .map(NamedExpression::name)
            .toList()
        : List.of();
  }
}
