package dev.winnow.spark.procedure;

import dev.winnow.spark.metadata.Rows;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A procedure that has one signature and returns its rows at once. */
public abstract class SimpleProcedure implements UnboundProcedure, BoundProcedure {
  /** The columns of the result. */
  protected abstract StructType output();

  /** Does the work. The arguments are in the order of {@link #parameters()}. */
  protected abstract List<InternalRow> run(InternalRow arguments);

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
    return List.<Scan>of(new Rows(output(), run(arguments))).iterator();
  }
}
