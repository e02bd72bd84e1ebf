package dev.winnow.spark.catalyst.change;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Seqs;
import dev.winnow.spark.catalyst.filter.Terms;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.AssignmentUtils;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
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
      Seq<Attribute> columns, Seq<Assignment> given, boolean fromStar, boolean fillsStructs) {
    return values(
        AssignmentUtils.alignUpdateAssignments(
            columns, checked(columns, given), fromStar, fillsStructs));
  }

  static List<Expression> ofInsert(
      Seq<Attribute> columns, Seq<Assignment> given, boolean fillsStructs) {
    return values(
        AssignmentUtils.alignInsertAssignments(columns, checked(columns, given), fillsStructs));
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

  private static List<Expression> values(Seq<Assignment> aligned) {
    return asJava(aligned).stream().map(Assignment::value).toList();
  }
}
