package dev.winnow.spark.procedure;

import dev.winnow.spark.catalyst.plan.QueryProfile;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Runs a query and shows, for each scan, what is left of its table after each step. */
final class Profile extends SimpleProcedure {
  private final TableCatalog catalog;

  Profile(TableCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public String name() {
    return "profile";
  }

  @Override
  public String description() {
    return "Runs a query and shows what each mechanism skipped";
  }

  @Override
  public ProcedureParameter[] parameters() {
    return new ProcedureParameter[] {ProcedureParameter.in("query", DataTypes.StringType).build()};
  }

  @Override
  protected StructType output() {
    return StructType.fromDDL(
        "table_name STRING, step STRING, files BIGINT, rows BIGINT, detail STRING");
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    String query = arguments.isNullAt(0) ? "" : arguments.getString(0);
    return QueryProfile.of(query, catalog.name()).stream().map(Profile::row).toList();
  }

  private static InternalRow row(QueryProfile.Line line) {
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(line.tableName()),
          UTF8String.fromString(line.step()),
          line.files(),
          line.rows(),
          UTF8String.fromString(line.detail())
        });
  }
}
