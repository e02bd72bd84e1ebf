package dev.winnow.spark.change;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.spark.catalog.WinnowTable;
import dev.winnow.spark.upkeep.AutoCompact;
import dev.winnow.spark.write.KeyTasks;
import dev.winnow.spark.write.LoadJob;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.TableCommit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/** One attempt at a statement: runs its query on one version, and commits the outcome. */
public final class ChangeJob {
  private final WinnowTable table;
  private final TableVersion start;
  private final ChangeRows rows;

  public ChangeJob(WinnowTable table, ChangeRows rows) {
    this.table = table;
    this.start = table.baseVersion();
    this.rows = rows;
  }

  private record Outcome(List<DataFile> files, TouchedRows touched) {}

  /** Throws {@link ConcurrentWriteException} if another attempt could have another outcome. */
  public void run() {
    Outcome outcome = rows.run(this::write);
    TouchedRows touched = outcome.touched();
    Map<String, RoaringBitmap> removed = touched.removedIn(start);
    // A statement that changes nothing has only read, which it may do at any version.
    if (!removed.isEmpty() || !outcome.files().isEmpty() || !start.equals(table.readVersion())) {
      new TableCommit(table.stored(), start)
          .evolvingTo(table.readVersion())
          .checkingKeysWith(KeyTasks.of(table.stored()))
          .buildingRunsWith(RunJob.ENGINE)
          .changing(removed, touched.updates(), new Dependencies(table, rows, touched)::holdIn)
          .commit(outcome.files());
      AutoCompact.after(table.stored(), start);
    }
  }

  private Outcome write(JavaRDD<InternalRow> input) {
    StructField[] fields = rows.type().fields();
    RowSieve sieve = new RowSieve(input, fields.length, rows.allowsRepeats());
    if (rows.actions().stream().noneMatch(Action::addsRow)) {
      sieve.newRows().count();
      return new Outcome(List.of(), sieve.oldRows());
    }
    WritePlan plain = WritePlan.of(table.readVersion());
    WritePlan plan =
        rows.actions().contains(Action.UPDATE) ? plain.withColumn(RowColumn.ROW_ID) : plain;
    StructType written = new StructType(Arrays.copyOf(fields, plan.schema().columns().size()));
    List<DataFile> files =
        new LoadJob(plan, input.context().defaultParallelism())
            .run(sieve.newRows(), written, rows.isTrivial());
    try {
      return new Outcome(files, sieve.oldRows());
    } catch (RuntimeException e) {
      plan.deleteFilesAfter(e, files);
      throw e;
    }
  }
}
