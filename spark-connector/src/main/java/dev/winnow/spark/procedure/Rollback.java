package dev.winnow.spark.procedure;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.metadata.Rows;
import java.util.List;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;

/** Makes another snapshot current. The columns stay as they are, and no snapshot is lost. */
final class Rollback extends SimpleProcedure {
  Rollback(TableCatalog catalog) {
    super(
        catalog,
        "rollback",
        "Makes an earlier snapshot current",
        "previous_snapshot_id BIGINT, current_snapshot_id BIGINT",
        TABLE,
        required("snapshot_id", DataTypes.LongType));
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    if (arguments.isNullAt(1)) {
      throw new IllegalArgumentException(
          "snapshot_id: give one of those in " + table.name() + ".snapshots");
    }
    long target = arguments.getLong(1);
    InternalRow result = Rows.row(null, target);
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
