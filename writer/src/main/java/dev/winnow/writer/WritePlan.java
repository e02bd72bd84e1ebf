package dev.winnow.writer;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.writer.cut.FileKeys;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;

/** All that a task must know of a table to write its files. */
public record WritePlan(
    Storage storage,
    String location,
    Schema schema,
    PartitionSpec spec,
    Layout layout,
    TableSettings settings,
    TableIndexes indexes)
    implements Serializable {

  public static WritePlan of(TableVersion table) {
    return new WritePlan(
        table.storage(),
        table.location(),
        table.schema(),
        table.metadata().spec(),
        table.layout(),
        table.settings(),
        TableIndexes.of(table));
  }

  public FileKeys keys() {
    return new FileKeys(schema, spec, layout);
  }

  /** Deletes a data file that no commit has added, and its sidecar. */
  public void deleteFile(String dataLocation) {
    storage.delete(dataLocation);
    storage.delete(indexes.ownSidecar(new StoredFile(dataLocation, 0, 0)));
  }

  /** Deletes such files without hiding the failure that made them needless. */
  public void deleteFilesAfter(Exception failure, List<DataFile> files) {
    try {
      files.forEach(file -> deleteFile(file.location()));
    } catch (UncheckedIOException e) {
      failure.addSuppressed(e);
    }
  }
}
