package dev.winnow.spark.catalyst.parser;

import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** One family of statements that Winnow adds to Spark's grammar. */
public interface Syntax {
  /**
   * The statement's plan, or null if the statement is not one of these.
   *
   * @param spark parses other SQL, with the parameters that came with the statement
   */
  @Nullable LogicalPlan parse(SqlTokens statement, Function<String, LogicalPlan> spark);
}
