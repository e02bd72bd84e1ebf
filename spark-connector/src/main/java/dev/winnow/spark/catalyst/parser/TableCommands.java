package dev.winnow.spark.catalyst.parser;

import dev.winnow.format.table.StoredTable;
import dev.winnow.spark.catalog.WinnowTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Map$;

/** Turns a statement about one Winnow table into a plan. */
public final class TableCommands {
  private TableCommands() {}

  /** Null for a table of another format, whose statements are not ours. */
  public static @Nullable TableName winnowTable(List<String> parts, SqlTokens statement) {
    if (parts.isEmpty()) {
      throw statement.expected("a table");
    }
    TableName name = TableName.of(parts);
    Table table = name.find();
    if (table == null) {
      throw missing(name);
    }
    return table instanceof WinnowTable ? name : null;
  }

  /** A plan that runs an action on the table that then has the name. */
  public static LogicalPlan command(String title, TableName name, Consumer<StoredTable> action) {
    return new ExternalCommandExecutor(
        (command, options) -> {
          if (!(name.find() instanceof WinnowTable table)) {
            throw missing(name);
          }
          action.accept(table.stored());
          return new String[0];
        },
        title + " ON " + name,
        Map$.MODULE$.empty());
  }

  private static IllegalArgumentException missing(TableName name) {
    return new IllegalArgumentException(
        "The table " + name + " cannot be found; SHOW TABLES lists those that exist");
  }
}
