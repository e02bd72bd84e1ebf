package dev.winnow.spark.catalyst.filter;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Or;

/** The predicates of a scan as Spark had them, over the table's columns before any pruning. */
public record Conditions(List<Expression> conjuncts) {
  private static final int MAX_TEXT_LENGTH = 200;
  private static final int MAX_LISTED_VALUES = 20;

  /** As in a WHERE clause, with long parts cut short. */
  public String describe() {
    return conjuncts.stream()
        .map(conjunct -> StringUtils.abbreviate(describe(conjunct), MAX_TEXT_LENGTH))
        .collect(Collectors.joining(" AND "));
  }

  /** Spark describes every plan that it runs, so this must not take long for a long list. */
  private static String describe(Expression conjunct) {
    if (conjunct instanceof InSet in && in.hset().size() > MAX_LISTED_VALUES) {
      return "(%s IN (%d values))".formatted(Terms.describe(in.child()), in.hset().size());
    }
    return conjunct instanceof Or
        ? FilterTranslator.operands(conjunct).stream()
            .limit(MAX_LISTED_VALUES)
            .map(Conditions::describe)
            .collect(Collectors.joining(" OR ", "(", ")"))
        : Terms.describe(conjunct);
  }
}
