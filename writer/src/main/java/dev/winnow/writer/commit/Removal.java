package dev.winnow.writer.commit;

import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.roaringbitmap.RoaringBitmap;

/** Live rows of one version of a table that a commit takes away. */
public final class Removal {
  private final TableVersion table;
  private final Map<String, FileEntry> files = new LinkedHashMap<>();
  private final Map<String, RoaringBitmap> positions = new HashMap<>();
  private boolean isEverything;

  public Removal(TableVersion table) {
    this.table = table;
  }

  /** Empties the table, which also forgets its deleted keys. */
  static Removal ofEverything(TableVersion table) {
    Removal removal = new Removal(table);
    LiveFiles.of(table).forEach(removal::add);
    removal.isEverything = true;
    return removal;
  }

  /** Rows by their positions in an earlier version, all of which must still be there. */
  static Removal of(TableVersion table, Map<String, RoaringBitmap> rows) {
    Removal removal = new Removal(table);
    for (FileEntry file : LiveFiles.of(table)) {
      RoaringBitmap wanted = rows.get(file.data().location());
      if (wanted != null) {
        removal.add(file, RoaringBitmap.andNot(wanted, removal.deletedRows(file)));
      }
    }
    if (removal.rowCount()
        != rows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()) {
      throw new ConcurrentWriteException(table.location(), "changed or moved the affected rows");
    }
    return removal;
  }

  /** Removes all live rows of a file. */
  public void add(FileEntry file) {
    add(file, RoaringBitmap.flip(deletedRows(file), 0L, file.data().recordCount()));
  }

  /** Removes some live rows of a file. */
  public void add(FileEntry file, RoaringBitmap rows) {
    if (!rows.isEmpty()) {
      files.put(file.data().location(), file);
      positions.merge(file.data().location(), rows, (some, more) -> RoaringBitmap.or(some, more));
    }
  }

  boolean isEmpty() {
    return files.isEmpty();
  }

  boolean isEverything() {
    return isEverything;
  }

  Map<String, RoaringBitmap> positions() {
    return positions;
  }

  long rowCount() {
    return positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  public boolean hasSameRowsAs(Removal other) {
    return positions.equals(other.positions);
  }

  /** Drops each file that has no row left, and gives each other one a new deletion vector. */
  void applyTo(
      Attempt attempt,
      Consumer<DataFile> dropFile,
      Consumer<DeleteFile> dropVector,
      Consumer<DeleteFile> addVector) {
    DVFileWriter vectors = new BaseDVFileWriter(attempt::newDeleteFile, path -> null);
    try (vectors) {
      for (FileEntry file : files.values()) {
        DeleteFile previous = file.deletes();
        if (previous != null) {
          dropVector.accept(previous);
        }
        String location = file.data().location();
        RoaringBitmap deleted = RoaringBitmap.or(deletedRows(file), positions.get(location));
        if (deleted.getLongCardinality() == file.data().recordCount()) {
          dropFile.accept(file.data());
        } else {
          PartitionSpec spec = table.metadata().spec(file.data().specId());
          deleted.forEach(
              (int row) -> vectors.delete(location, row, spec, file.data().partition()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write deletion vectors in " + table.location(), e);
    }
    vectors.result().deleteFiles().forEach(addVector);
  }

  private RoaringBitmap deletedRows(FileEntry file) {
    return file.deletedPositions(table.storage());
  }
}
