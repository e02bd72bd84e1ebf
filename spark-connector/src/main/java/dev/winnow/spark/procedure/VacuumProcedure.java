package dev.winnow.spark.procedure;

import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.metadata.Rows;
import dev.winnow.writer.vacuum.Garbage;
import dev.winnow.writer.vacuum.Vacuum;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;

/** Expires snapshots, and removes the files that nothing refers to. One row for each file. */
final class VacuumProcedure extends SimpleProcedure {
  VacuumProcedure(TableCatalog catalog) {
    super(
        catalog,
        "vacuum",
        "Expires snapshots and removes files that nothing refers to",
        "file_path STRING, kind STRING, snapshot_id BIGINT",
        TABLE,
        optional("older_than", DataTypes.TimestampType, "NULL"),
        optional("retain_last", DataTypes.IntegerType, "1"),
        optional("dry_run", DataTypes.BooleanType, "false"));
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    if (arguments.isNullAt(2) || arguments.getInt(2) < 1) {
      throw new IllegalArgumentException(
          "retain_last: give 1 or more, as the current snapshot always stays");
    } else if (arguments.isNullAt(3)) {
      throw new IllegalArgumentException("dry_run: it is NULL; give true or false");
    }
    Instant olderThan =
        arguments.isNullAt(1)
            ? Instant.now().minus(Vacuum.DEFAULT_AGE)
            : Instant.EPOCH.plus(arguments.getLong(1), ChronoUnit.MICROS);
    Vacuum vacuum = new Vacuum(table.stored(), olderThan, arguments.getInt(2));
    return (arguments.getBoolean(3) ? vacuum.dryRun() : vacuum.run())
        .stream()
            .sorted(Comparator.comparing(Garbage::kind).thenComparing(Garbage::location))
            .map(VacuumProcedure::row)
            .toList();
  }

  private static InternalRow row(Garbage file) {
    return Rows.row(
        file.location(), file.kind().name().toLowerCase(Locale.ROOT), file.snapshotId());
  }
}
