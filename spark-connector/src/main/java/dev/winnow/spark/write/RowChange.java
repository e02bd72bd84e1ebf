package dev.winnow.spark.write;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.WritePlan;
import dev.winnow.writer.commit.ConcurrentWriteException;
import dev.winnow.writer.commit.TableCommit;
import dev.winnow.writer.key.DuplicateKeyException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.roaringbitmap.RoaringBitmap;

/**
 * The write of a statement such as UPDATE or MERGE: new rows, and the positions of rows that go.
 */
public record RowChange(StoredTable table, TableVersion start) {

  /** Writes rows that have the table's columns, in its order and types, and commits nothing. */
  public List<DataFile> write(Dataset<Row> rows) {
    return LoadJob.write(WritePlan.of(start), rows, rows.schema());
  }

  /**
   * Commits as if the statement had run alone. If that cannot be, it deletes the files and throws
   * {@link ConcurrentWriteException}, after which the statement may run again, or {@link
   * DuplicateKeyException}.
   *
   * @param positions the rows to remove, as of the start, by the location of their file
   * @param updated how many of those come back among the new rows
   * @param inputs passes at least the rows that the statement matched, or would have matched
   */
  public void commit(
      List<DataFile> files, Map<String, RoaringBitmap> positions, long updated, Filter inputs) {
    new TableCommit(table, start)
        .checkingKeysWith(KeyTasks.of(table))
        .changing(positions, updated, at -> RowDeletion.REMOVALS.matching(at, inputs))
        .commit(files);
  }
}
