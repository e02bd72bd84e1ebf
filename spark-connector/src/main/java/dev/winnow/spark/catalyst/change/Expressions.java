package dev.winnow.spark.catalyst.change;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import dev.winnow.spark.catalyst.Seqs;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.Tuple2;

/** Short ways to build the expressions of a statement's query. */
final class Expressions {
  private Expressions() {}

  static Expression all(Stream<Expression> tests) {
    return tests.reduce(And::new).orElse(Literal.TrueLiteral());
  }

  static Expression any(Stream<Expression> tests) {
    return tests.reduce(Or::new).orElse(Literal.FalseLiteral());
  }

  static Expression number(int value) {
    return new Literal(value, DataTypes.IntegerType);
  }

  /** The value of the first branch whose test is true, or else null. */
  static Expression firstOf(List<Tuple2<Expression, Expression>> branches) {
    return new CaseWhen(Seqs.of(branches), Option.empty());
  }

  /** The plan's columns, and one more. */
  static Project extended(LogicalPlan plan, NamedExpression column) {
    List<NamedExpression> columns = new ArrayList<>(asJava(plan.output()));
    columns.add(column);
    return new Project(Seqs.of(columns), plan);
  }
}
