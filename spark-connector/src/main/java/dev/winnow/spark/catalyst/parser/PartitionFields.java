package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.ddl.PartitionChanges;
import dev.winnow.spark.ddl.Partitioning;
import dev.winnow.spark.ddl.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.jspecify.annotations.Nullable;

/** ALTER TABLE's ADD, DROP and REPLACE PARTITION FIELD, as Iceberg spells them. */
final class PartitionFields implements Syntax {
  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    List<String> parts = statement.accept("ALTER", "TABLE") ? statement.dottedName() : List.of();
    boolean replaces = statement.accept("REPLACE", "PARTITION", "FIELD");
    boolean drops = !replaces && statement.accept("DROP", "PARTITION", "FIELD");
    boolean isOurs = replaces || drops || statement.accept("ADD", "PARTITION", "FIELD");
    TableName table =
        isOurs && !parts.isEmpty() ? TableCommands.winnowTable(parts, statement) : null;
    if (table == null) {
      return null;
    }
    Transform dropped = replaces || drops ? transform(statement) : null;
    if (replaces) {
      statement.expect("WITH");
    }
    Transform added = drops ? null : transform(statement);
    statement.expectEnd();
    return TableCommands.command(
        "ALTER PARTITIONING", table, stored -> PartitionChanges.alter(stored, dropped, added));
  }

  private static Transform transform(SqlTokens statement) {
    SqlTokens start = statement.copy();
    String name = statement.name().toLowerCase(Locale.ROOT);
    if (!statement.sees("(")) {
      while (statement.accept(".")) {
        statement.name();
      }
      return Expressions.identity(column(start));
    }
    Expression[] arguments =
        statement.list().stream().map(PartitionFields::argument).toArray(Expression[]::new);
    return Expressions.apply(name.equals("bucket") ? Partitioning.ICEBERG_BUCKET : name, arguments);
  }

  private static Expression argument(SqlTokens tokens) {
    if (tokens.text().matches("\\d{1,9}")) {
      return Expressions.literal(Integer.parseInt(tokens.text()));
    }
    Expression column = Expressions.column(column(tokens));
    tokens.expectEnd();
    return column;
  }

  private static String column(SqlTokens tokens) {
    List<String> parts = tokens.dottedName();
    if (parts.isEmpty()) {
      throw tokens.expected("a column");
    }
    return SqlText.path(parts);
  }
}
