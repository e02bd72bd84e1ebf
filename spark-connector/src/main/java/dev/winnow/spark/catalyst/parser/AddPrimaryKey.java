package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.ddl.Property;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** ALTER TABLE ... ADD PRIMARY KEY, of which Spark would only say that there are no constraints. */
final class AddPrimaryKey implements Syntax {
  @Override
  public @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark) {
    List<String> name = statement.accept("ALTER", "TABLE") ? statement.dottedName() : List.of();
    if (name.isEmpty() || !statement.accept("ADD")) {
      return null;
    }
    if (statement.accept("CONSTRAINT") && statement.seesName()) {
      statement.name();
    }
    if (statement.sees("PRIMARY", "KEY", "(") && TableName.of(name).find() instanceof WinnowTable) {
      throw Property.fixedPrimaryKey();
    }
    return null;
  }
}
