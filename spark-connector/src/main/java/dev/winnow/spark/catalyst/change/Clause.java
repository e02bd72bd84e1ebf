package dev.winnow.spark.catalyst.change;

import dev.winnow.spark.change.Action;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * One WHEN of a MERGE, or all that a DELETE or UPDATE does.
 *
 * @param values one for each of the table's columns, if the action adds a row
 */
record Clause(Match match, Expression condition, Action action, List<Expression> values) {
  /** Which sides of the join the clause's rows have. */
  enum Match {
    BOTH,
    SOURCE_ONLY,
    TARGET_ONLY
  }
}
