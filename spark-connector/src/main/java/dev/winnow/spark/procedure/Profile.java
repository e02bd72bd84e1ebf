package dev.winnow.spark.procedure;

import dev.winnow.spark.catalyst.plan.QueryProfile;
import dev.winnow.spark.metadata.Rows;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;

/** Runs a query and shows, for each scan, what is left of its table after each step. */
final class Profile extends SimpleProcedure {
  Profile(TableCatalog catalog) {
    super(
        catalog,
        "profile",
        "Runs a query and shows what each mechanism skipped",
        "table_name STRING, step STRING, files BIGINT, rows BIGINT, detail STRING",
        required("query", DataTypes.StringType));
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    String query = arguments.isNullAt(0) ? "" : arguments.getString(0);
    return QueryProfile.of(query, catalog.name()).stream().map(Profile::row).toList();
  }

  private static InternalRow row(QueryProfile.Line line) {
    return Rows.row(line.tableName(), line.step(), line.files(), line.rows(), line.detail());
  }
}
