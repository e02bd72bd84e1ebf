package dev.winnow.spark.catalyst.filter;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.catalyst.Seqs;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.catalyst.trees.SQLQueryContext;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/** Writes an expression of a query's filter as SQL, with placeholders for its fields. */
public final class ExpressionText {
  private static final Pattern PLACEHOLDER = Pattern.compile("`#\\d+`");

  /** Names of functions and operators alone: no quote, and no word that starts with a digit. */
  private static final Pattern NO_CONSTANT =
      Pattern.compile("(?:[A-Za-z_]\\w*+|[ (),+*/%<>=!&|^~-])*+");

  private ExpressionText() {}

  /** Null for a term that is not a query's own. The text need not parse. */
  public static @Nullable String of(Term.Expression term) {
    return term.evaluator() instanceof SparkEvaluator evaluator
        ? named(evaluator.bound(), term).sql()
        : null;
  }

  /** The words of the query that the expression came from, if it still knows them. */
  public static @Nullable String asTyped(Term.Expression term) {
    if (!(term.evaluator() instanceof SparkEvaluator evaluator)) {
      return null;
    }
    Origin origin = evaluator.bound().origin();
    return origin.context() instanceof SQLQueryContext text && text.isValid()
        ? text.fragment()
        : null;
  }

  /**
   * The text of the statement that the expression came from, if any part of it still knows that.
   */
  public static @Nullable String statementOf(Term.Expression term) {
    if (!(term.evaluator() instanceof SparkEvaluator evaluator)) {
      return null;
    }
    return evaluator
        .bound()
        .find(node -> node.origin().sqlText().isDefined())
        .fold(() -> null, node -> node.origin().sqlText().get());
  }

  /**
   * Also null if it holds a constant. Some expressions keep theirs outside the tree, as a long IN
   * list does, so the text is checked as well.
   */
  public static @Nullable String withoutConstants(Term.Expression term) {
    boolean readsOnlyColumns =
        term.evaluator() instanceof SparkEvaluator evaluator
            && evaluator.bound().collectLeaves().forall(BoundReference.class::isInstance)
            && !evaluator.bound().exists(InSet.class::isInstance);
    String sql = readsOnlyColumns ? of(term) : null;
    return sql != null && NO_CONSTANT.matcher(PLACEHOLDER.matcher(sql).replaceAll("")).matches()
        ? sql
        : null;
  }

  private static Expression named(Expression node, Term.Expression term) {
    if (!(node instanceof BoundReference input)) {
      return node.mapChildren(child -> named(child, term));
    }
    return new AttributeReference(
        "#" + term.inputs().get(input.ordinal()).fieldId(),
        input.dataType(),
        true,
        Metadata.empty(),
        NamedExpression.newExprId(),
        Seqs.of(List.of()));
  }
}
