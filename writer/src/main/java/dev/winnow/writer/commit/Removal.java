package dev.winnow.writer.commit;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.roaringbitmap.RoaringBitmap;

/** Live rows of one version of a table that a commit takes away. */
public final class Removal {
  private final TableVersion table;
  private final List<FileEntry> files = new ArrayList<>();
  private final Map<String, RoaringBitmap> positions = new HashMap<>();

  public Removal(TableVersion table) {
    this.table = table;
  }

  /** Removes all live rows of a file. */
  public void add(FileEntry file) {
    add(file, RoaringBitmap.flip(deletedRows(file), 0L, file.data().recordCount()));
  }

  /** Removes some live rows of a file. Each file is added at most once. */
  public void add(FileEntry file, RoaringBitmap rows) {
    if (!rows.isEmpty()) {
      files.add(file);
      positions.put(file.data().location(), rows);
    }
  }

  boolean isEmpty() {
    return files.isEmpty();
  }

  boolean hasSameRowsAs(Removal other) {
    return positions.equals(other.positions);
  }

  /** Drops each file that has no row left, and gives each other one a new deletion vector. */
  void applyTo(RowDelta delta, Attempt attempt) {
    DVFileWriter vectors = new BaseDVFileWriter(attempt::newDeleteFile, path -> null);
    try (vectors) {
      for (FileEntry file : files) {
        DeleteFile previous = file.deletes();
        if (previous != null) {
          delta.removeDeletes(previous);
        }
        String location = file.data().location();
        RoaringBitmap deleted = RoaringBitmap.or(deletedRows(file), positions.get(location));
        if (deleted.getLongCardinality() == file.data().recordCount()) {
          delta.removeRows(file.data());
        } else {
          PartitionSpec spec = table.metadata().spec(file.data().specId());
          deleted.forEach(
              (int row) -> vectors.delete(location, row, spec, file.data().partition()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write deletion vectors in " + table.location(), e);
    }
    vectors.result().deleteFiles().forEach(delta::addDeletes);
  }

  private RoaringBitmap deletedRows(FileEntry file) {
    DeleteFile deletes = file.deletes();
    return deletes == null ? new RoaringBitmap() : DeletionVector.of(deletes).rows(table.storage());
  }
}
