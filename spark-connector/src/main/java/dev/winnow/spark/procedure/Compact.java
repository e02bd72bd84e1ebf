package dev.winnow.spark.procedure;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.catalyst.write.RowCondition;
import dev.winnow.spark.ddl.Property;
import dev.winnow.spark.ddl.TableDeclaration;
import dev.winnow.spark.metadata.Rows;
import dev.winnow.spark.upkeep.ForeignValues;
import dev.winnow.spark.upkeep.RewriteJobs;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.compact.Compaction;
import dev.winnow.writer.sorted.MergePolicy;
import dev.winnow.writer.sorted.SortedRuns;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Merges small and overlapping files, applies deletes, and moves files to the current layout. */
final class Compact extends SimpleProcedure {
  Compact(TableCatalog catalog) {
    super(
        catalog,
        "compact",
        "Merges small and overlapping files, applies deletes, and moves files to the current layout",
        "files_removed INT, files_added INT, bytes_written BIGINT, deleted_rows_dropped BIGINT, commits INT, files_skipped INT",
        TABLE,
        optional("where", DataTypes.StringType, "NULL"),
        optional("target_file_size", DataTypes.StringType, "NULL"));
  }

  @Override
  protected List<InternalRow> run(InternalRow arguments) {
    WinnowTable table = Procedures.table(catalog, arguments.getUTF8String(0));
    TableVersion version = table.stored().current();
    Map<String, String> settings =
        arguments.isNullAt(2)
            ? Map.of()
            : Map.of(
                TableSettings.TARGET_FILE_SIZE,
                Long.toString(targetFileSize(version, arguments.getString(2))));
    Filter where = arguments.isNullAt(1) ? Filter.TRUE : filter(version, arguments.getString(1));
    Compaction.Report done =
        new Compaction(table.stored(), new RewriteJobs())
            .trusting(ForeignValues.sound(version))
            .compact(where, settings);
    SortedRuns.merge(table.stored(), RunJob.ENGINE, MergePolicy.THOROUGH, file -> true);
    return List.of(
        Rows.row(
            done.removedFiles(),
            done.addedFiles(),
            done.writtenBytes(),
            done.droppedRows(),
            done.commits(),
            done.skippedFiles()));
  }

  private static long targetFileSize(TableVersion version, String text) {
    return new TableDeclaration(
            new StructType(), List.of(), Map.of(Property.TARGET_FILE_SIZE.toString(), text))
        .overrideSettings(version)
        .settings()
        .targetFileSize();
  }

  private static Filter filter(TableVersion version, String condition) {
    if (condition.isBlank()) {
      throw new IllegalArgumentException(
          "where: it is empty; give a condition, or leave it out to compact the whole table");
    }
    return RowCondition.parse(condition).toFilter(version);
  }
}
