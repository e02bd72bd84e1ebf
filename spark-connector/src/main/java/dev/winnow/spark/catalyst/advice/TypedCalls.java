package dev.winnow.spark.catalyst.advice;

import dev.winnow.format.filter.Term;
import dev.winnow.spark.catalyst.filter.ExpressionText;
import dev.winnow.spark.catalyst.parser.SqlTokens;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Guesses how a query spelled an expression. The optimiser turns functions such as split_part into
 * ones that have no SQL, and forgets where in the statement they stood.
 */
final class TypedCalls {
  /** Each guess costs an analysis. */
  private static final int MAX_CALLS = 16;

  private TypedCalls() {}

  /** The calls in its statement that name its first column, without the table's name or alias. */
  static Stream<String> of(Term.Expression term) {
    String statement = ExpressionText.statementOf(term);
    if (statement == null) {
      return Stream.empty();
    }
    String column = StringUtils.substringBefore(term.inputs().get(0).name(), ".");
    Pattern mention =
        Pattern.compile(
            "(?i)(?<![\\w`.])(?:(?:\\w++|`[^`]++`)\\.)*?(`?" + Pattern.quote(column) + "(?!\\w))");
    Set<String> calls = new LinkedHashSet<>();
    SqlTokens tokens = SqlTokens.of(statement);
    while (!tokens.atEnd() && calls.size() < MAX_CALLS) {
      if (tokens.seesName()) {
        String name = tokens.name();
        String arguments = tokens.sees("(") ? arguments(tokens.copy()) : "";
        if (mention.matcher(arguments).find()) {
          calls.add(name + "(" + mention.matcher(arguments).replaceAll("$1") + ")");
        }
      } else if (!tokens.accept("(")) {
        tokens.skip();
      }
    }
    return calls.stream();
  }

  private static String arguments(SqlTokens list) {
    return list.list().stream().map(SqlTokens::text).collect(Collectors.joining(", "));
  }
}
