package dev.winnow.spark.catalyst;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import scala.Option;

/** Names the columns of a plan. */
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
}
