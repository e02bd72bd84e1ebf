package dev.winnow.spark.catalyst;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Names the columns of a plan, and looks through such names. */
public final class Aliases {
  private Aliases() {}

  public static Alias of(Expression value, String name) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        Seqs.of(List.of()),
        Option.empty(),
        Seqs.of(List.of()));
  }

  /** An expression over projections, the highest first, in terms of the last one's input. */
  public static Expression inline(Expression expression, List<Project> projects) {
    Expression inlined = expression;
    for (Project project : projects) {
      inlined = inline(inlined, project.projectList());
    }
    return inlined;
  }

  /** An expression over a projection's columns, in terms of that projection's input. */
  public static Expression inline(Expression expression, Seq<NamedExpression> columns) {
    if (expression instanceof Attribute attribute) {
      for (NamedExpression column : CollectionConverters.asJava(columns)) {
        if (column instanceof Alias alias && alias.exprId().equals(attribute.exprId())) {
          return alias.child();
        }
      }
    }
    return expression.mapChildren(child -> inline(child, columns));
  }
}
