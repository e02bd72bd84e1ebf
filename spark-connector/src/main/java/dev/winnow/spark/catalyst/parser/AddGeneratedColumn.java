package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.catalog.WinnowTable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/**
 * ALTER TABLE ... ADD COLUMN ... GENERATED, of which Spark would only say that it does not parse.
 */
final class AddGeneratedColumn implements Syntax {
  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    List<String> name = statement.accept("ALTER", "TABLE") ? statement.dottedName() : List.of();
    if (name.isEmpty() || !statement.accept("ADD")) {
      return null;
    }
    while (!statement.atEnd() && !statement.sees("GENERATED", "ALWAYS", "AS", "(")) {
      if (!statement.accept("(")) {
        statement.skip();
      }
    }
    if (!statement.atEnd() && TableName.of(name).findOurs() instanceof WinnowTable) {
      throw new IllegalArgumentException(
          "A generated column cannot be added, because the files that are there lack its values. To prune by the expression, use CREATE INDEX on it; to store it, create a table with the column and INSERT the rows");
    }
    return null;
  }
}
