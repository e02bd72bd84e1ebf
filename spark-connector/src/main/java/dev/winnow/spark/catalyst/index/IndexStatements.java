package dev.winnow.spark.catalyst.index;

import dev.winnow.spark.catalyst.parser.IndexClause;
import dev.winnow.spark.catalyst.parser.SqlTokens;
import dev.winnow.spark.catalyst.parser.Syntax;
import dev.winnow.spark.catalyst.parser.TableCommands;
import dev.winnow.spark.catalyst.parser.TableName;
import dev.winnow.spark.index.IndexChanges;
import dev.winnow.spark.index.IndexJob;
import dev.winnow.spark.index.IndexRequest;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** The statements that create, build, drop and list the indexes of a Winnow table. */
public final class IndexStatements implements Syntax {
  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    if (statement.accept("CREATE", "INDEX")) {
      boolean ifNotExists = statement.accept("IF", "NOT", "EXISTS");
      String name = statement.name();
      TableName table = onTable(statement);
      return table == null ? null : create(table, UsingClause.parse(name, statement), ifNotExists);
    }
    if (statement.accept("DROP", "INDEX")) {
      boolean ifExists = statement.accept("IF", "EXISTS");
      String name = statement.name();
      TableName table = onTable(statement);
      return table == null ? null : drop(table, name, ifExists, statement);
    }
    if (statement.accept("SHOW", "INDEXES") || statement.accept("SHOW", "INDEX")) {
      TableName table =
          statement.accept("FROM") || statement.accept("IN")
              ? TableCommands.winnowTable(statement.dottedName(), statement)
              : onTable(statement);
      if (table != null) {
        statement.expectEnd();
      }
      return table == null ? null : spark.apply("SELECT * FROM " + table + ".indexes");
    }
    return statement.accept("ALTER", "TABLE") ? alter(statement) : null;
  }

  private static @Nullable LogicalPlan alter(SqlTokens statement) {
    List<String> parts = statement.dottedName();
    boolean isAboutIndex =
        Stream.of("ADD", "DROP", "MATERIALIZE").anyMatch(verb -> statement.sees(verb, "INDEX"));
    TableName table = isAboutIndex ? TableCommands.winnowTable(parts, statement) : null;
    if (table == null) {
      return null;
    }
    if (statement.accept("ADD", "INDEX")) {
      boolean ifNotExists = statement.accept("IF", "NOT", "EXISTS");
      IndexRequest request = IndexClause.parse(statement);
      statement.expectEnd();
      return TableCommands.command(
          "ADD INDEX", table, stored -> IndexChanges.add(stored, request, ifNotExists));
    }
    if (statement.accept("DROP", "INDEX")) {
      boolean ifExists = statement.accept("IF", "EXISTS");
      return drop(table, statement.name(), ifExists, statement);
    }
    statement.expect("MATERIALIZE", "INDEX");
    String name = statement.atEnd() || statement.sees("IN", "PARTITION") ? null : statement.name();
    List<PartitionChoice> partition =
        statement.accept("IN", "PARTITION") ? PartitionChoice.parseAll(statement) : List.of();
    statement.expectEnd();
    return TableCommands.command(
        "MATERIALIZE INDEX",
        table,
        stored ->
            IndexJob.run(
                SparkSession.active(),
                stored,
                name,
                PartitionChoice.files(partition, stored.current()),
                partition.isEmpty()));
  }

  private static LogicalPlan create(TableName table, IndexRequest request, boolean ifNotExists) {
    return TableCommands.command(
        "CREATE INDEX",
        table,
        stored -> {
          if (request.isSorted()) {
            IndexChanges.addSorted(stored, request, ifNotExists);
          } else {
            IndexChanges.add(stored, request, ifNotExists);
          }
          IndexJob.run(SparkSession.active(), stored, request.name(), file -> true, false);
        });
  }

  private static LogicalPlan drop(
      TableName table, String name, boolean ifExists, SqlTokens statement) {
    statement.expectEnd();
    return TableCommands.command(
        "DROP INDEX", table, stored -> IndexChanges.drop(stored, name, ifExists));
  }

  private static @Nullable TableName onTable(SqlTokens statement) {
    statement.expect("ON");
    statement.accept("TABLE");
    return TableCommands.winnowTable(statement.dottedName(), statement);
  }
}
