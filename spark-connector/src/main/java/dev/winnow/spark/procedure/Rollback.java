package dev.winnow.spark.procedure;

import dev.winnow.spark.catalog.WinnowTable;
import java.util.List;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Makes another snapshot current. The columns stay as they are, and no snapshot is lost. */
final class Rollback extends SimpleProcedure {
  private final TableCatalog catalog;

  Rollback(TableCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public String name() {
    return "rollback";
  }

  @Override
  public String description() {
    return "Makes an earlier snapshot current";
  }

  @Override
  public ProcedureParameter[] parameters() {
    return new ProcedureParameter[] {
      ProcedureParameter.in("table", DataTypes.StringType).build(),
      ProcedureParameter.in("snapshot_id", DataTypes.LongType).build()
    };
  }

  @Override
  protected StructType output() {
    return StructType.fromDDL("previous_snapshot_id BIGINT, current_snapshot_id BIGINT");
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    if (arguments.isNullAt(1)) {
      throw new IllegalArgumentException(
          "snapshot_id: give one of those in " + table.name() + ".snapshots");
    }
    long target = arguments.getLong(1);
    InternalRow result = new GenericInternalRow(new Object[] {null, target});
    table
        .stored()
        .update(
            version -> {
              if (version.atSnapshot(target).isFromBeforeReplacement()) {
                throw new IllegalArgumentException(
                    "Snapshot %d is older than a REPLACE of the table; restore it with REPLACE TABLE %s AS SELECT * FROM %s VERSION AS OF %d"
                        .formatted(target, table.name(), table.name(), target));
              }
              result.update(0, version.snapshot() == null ? null : version.snapshot().snapshotId());
              return TableMetadata.buildFrom(version.metadata())
                  .setBranchSnapshot(target, SnapshotRef.MAIN_BRANCH)
                  .build();
            });
    SparkSession.active().catalog().refreshTable(table.name());
    return List.of(result);
  }
}
