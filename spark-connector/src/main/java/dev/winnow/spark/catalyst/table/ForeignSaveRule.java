package dev.winnow.spark.catalyst.table;

import dev.winnow.spark.catalog.WinnowTable;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.SaveAsV1TableCommand;

/**
 * Refuses a {@code saveAsTable} that would overwrite a Winnow table with another format. Spark
 * would drop the name behind the catalog's back, and then fail on the folder that is still there.
 */
public final class ForeignSaveRule extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public ForeignSaveRule(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof SaveAsV1TableCommand save && save.mode() == SaveMode.Overwrite) {
      SessionCatalog catalog = spark.sessionState().catalog();
      TableIdentifier name = catalog.qualifyIdentifier(save.tableDesc().identifier());
      if (catalog.tableExists(name)
          && catalog
              .externalCatalog()
              .getTable(name.database().get(), name.table())
              .provider()
              .exists(WinnowTable::isProvider)) {
        throw new IllegalArgumentException(
            name.unquotedString()
                + " is a Winnow table; add format(\"winnow\") to the write, or drop the table first");
      }
    }
    return plan;
  }
}
