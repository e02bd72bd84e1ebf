package dev.winnow.spark.catalyst.change;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.Aliases;
import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.Terms;
import dev.winnow.spark.catalyst.generated.Formula;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.analysis.AssignmentUtils;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import scala.Option;
import scala.PartialFunction;
import scala.collection.immutable.Seq;

/** Turns the assignments of a clause into one value for each column, by the rules of INSERT. */
final class Assignments {
  private Assignments() {}

  /**
   * Takes off the conversions that Spark adds for a table whose statements it does not run itself.
   * They would ignore the store assignment policy, and match a struct's fields by position.
   */
  static LogicalPlan asWritten(LogicalPlan statement) {
    return statement.transformExpressionsUp(
        PartialFunction.fromFunction(
            node ->
                node instanceof Assignment set
                    ? new Assignment(set.key(), unconverted(set.value()))
                    : node));
  }

  private static Expression unconverted(Expression value) {
    Option<Expression> cast =
        value.find(
            node ->
                node instanceof Cast && node.getTagValue(Cast.BY_TABLE_INSERTION()).isDefined());
    Expression inner = cast.isDefined() ? cast.get().children().head() : value;
    return inner instanceof AssertNotNull check ? check.child() : inner;
  }

  static List<Expression> ofUpdate(
      DataSourceV2Relation target, Seq<Assignment> given, boolean fromStar, boolean fillsStructs) {
    return aligned(
        target,
        given,
        (columns, sets) ->
            AssignmentUtils.alignUpdateAssignments(columns, sets, fromStar, fillsStructs));
  }

  static List<Expression> ofInsert(
      DataSourceV2Relation target, Seq<Assignment> given, boolean fillsStructs) {
    return aligned(
        target,
        given,
        (columns, sets) -> AssignmentUtils.alignInsertAssignments(columns, sets, fillsStructs));
  }

  /**
   * The value of a generated column is an array of the one that the clause gives it, or else null.
   * {@link #withGenerated} takes it from there.
   */
  private static List<Expression> aligned(
      DataSourceV2Relation target,
      Seq<Assignment> given,
      BiFunction<Seq<Attribute>, Seq<Assignment>, Seq<Assignment>> align) {
    List<String> generated = formulas(target).stream().map(Formula::name).toList();
    // Any metadata columns that the statement names come after these.
    List<Attribute> all =
        List.copyOf(asJava(target.output()).subList(0, target.table().columns().length));
    List<Attribute> assigned =
        all.stream()
            .filter(
                column ->
                    !generated.contains(column.name())
                        || given.exists(set -> set.key().references().contains(column)))
            .toList();
    Seq<Attribute> columns = Seqs.of(assigned);
    Iterator<Assignment> sets = asJava(align.apply(columns, checked(columns, given))).iterator();
    List<Expression> values = new ArrayList<>();
    for (Attribute column : all) {
      if (!assigned.contains(column)) {
        values.add(new Literal(null, ArrayType.apply(column.dataType())));
      } else {
        Expression value = sets.next().value();
        values.add(
            generated.contains(column.name())
                ? new CreateArray(Seqs.of(List.of(value)), false)
                : value);
      }
    }
    return values;
  }

  /**
   * Computes the generated columns from the finished values of the others, so that one such as
   * {@code rand()} is drawn only once.
   *
   * @param rows begins with one value for each of the table's columns
   * @param addsRow whether they are those of a new row
   */
  static LogicalPlan withGenerated(DataSourceV2Relation target, Project rows, Expression addsRow) {
    List<Formula> formulas = formulas(target);
    List<Attribute> values = asJava(rows.output());
    List<String> names = asJava(target.output()).stream().map(Attribute::name).toList();
    List<NamedExpression> columns = new ArrayList<>(values);
    for (Formula formula : formulas) {
      int at = names.indexOf(formula.name());
      Attribute given = values.get(at);
      Expression value =
          formula.value(
              name -> values.get(names.indexOf(name)),
              new IsNotNull(given),
              new GetArrayItem(given, Expressions.number(0), false));
      columns.set(
          at,
          Aliases.of(new If(addsRow, value, new Literal(null, value.dataType())), given.name()));
    }
    return formulas.isEmpty() ? rows : new Project(Seqs.of(columns), rows);
  }

  private static List<Formula> formulas(DataSourceV2Relation target) {
    return Formula.allOf(((WinnowTable) target.table()).readVersion());
  }

  private static Seq<Assignment> checked(Seq<Attribute> columns, Seq<Assignment> given) {
    List<Assignment> checked = new ArrayList<>();
    for (Assignment set : asJava(given)) {
      Expression root = set.key();
      while (root instanceof GetStructField field) {
        root = field.child();
      }
      if (!columns.exists(root::semanticEquals)) {
        throw new IllegalArgumentException(
            "Cannot assign to %s; name a column of the table, or a field that lies in structs only"
                .formatted(Terms.describe(set.key())));
      }
      checked.add(new Assignment(set.key(), parsed(set.value(), set.key().dataType())));
    }
    return Seqs.of(checked);
  }

  /**
   * Lets {@code SET day = '2026-01-01'} mean what it does in a comparison. A bad text is an error.
   */
  private static Expression parsed(Expression value, DataType type) {
    boolean isText = value instanceof Literal && value.dataType() instanceof StringType;
    return isText && type instanceof AtomicType && !(type instanceof StringType)
        ? new Cast(value, type, Option.apply(SQLConf.get().sessionLocalTimeZone()), EvalMode.ANSI())
        : value;
  }
}
