package dev.winnow.spark.procedure;

import dev.winnow.spark.metadata.Rows;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A procedure that has one signature and returns its rows at once. */
abstract class SimpleProcedure implements UnboundProcedure, BoundProcedure {
  static final ProcedureParameter TABLE = required("table", DataTypes.StringType);

  /** The one that it is called on. */
  final TableCatalog catalog;

  private final String name;
  private final String description;
  private final StructType output;
  private final List<ProcedureParameter> parameters;

  /** Is given the columns of the result in SQL. */
  SimpleProcedure(
      TableCatalog catalog,
      String name,
      String description,
      String output,
      ProcedureParameter... parameters) {
    this.catalog = catalog;
    this.name = name;
    this.description = description;
    this.output = StructType.fromDDL(output);
    this.parameters = List.of(parameters);
  }

  static ProcedureParameter required(String name, DataType type) {
    return ProcedureParameter.in(name, type).build();
  }

  static ProcedureParameter optional(String name, DataType type, String defaultSql) {
    return ProcedureParameter.in(name, type).defaultValue(defaultSql).build();
  }

  /** Does the work. The arguments are in the order of the parameters. */
  protected abstract List<InternalRow> run(InternalRow arguments);

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final String description() {
    return description;
  }

  @Override
  public final ProcedureParameter[] parameters() {
    return parameters.toArray(ProcedureParameter[]::new);
  }

  @Override
  public final BoundProcedure bind(StructType arguments) {
    return this;
  }

  @Override
  public final boolean isDeterministic() {
    return false;
  }

  @Override
  public final Iterator<Scan> call(InternalRow arguments) {
    return List.<Scan>of(new Rows(output, run(arguments))).iterator();
  }
}
