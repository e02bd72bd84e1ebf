package dev.winnow.writer;

import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.RowColumn;
import dev.winnow.writer.cut.FileKeys;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * All that a task must know of a table to write its files.
 *
 * @param hasDeletes whether the rows are a change feed, in which one more field marks the deletes
 */
public record WritePlan(
    Storage storage,
    String location,
    Schema schema,
    PartitionSpec spec,
    Layout layout,
    TableSettings settings,
    TableIndexes indexes,
    @Nullable PrimaryKey primaryKey,
    boolean hasDeletes)
    implements Serializable {

  public static WritePlan of(TableVersion table) {
    return new WritePlan(
        table.storage(),
        table.location(),
        table.schema(),
        table.metadata().spec(),
        table.layout(),
        table.settings(),
        TableIndexes.of(table),
        table.primaryKey(),
        false);
  }

  /** For rows that bring a part of their lineage along, as one more field. */
  public WritePlan withColumn(RowColumn lineage) {
    Schema wider =
        new Schema(
            Stream.concat(schema.columns().stream(), Stream.of(lineage.fieldIn(schema))).toList());
    return new WritePlan(
        storage, location, wider, spec, layout, settings, indexes, primaryKey, hasDeletes);
  }

  public WritePlan withDeletes() {
    return new WritePlan(
        storage, location, schema, spec, layout, settings, indexes, primaryKey, true);
  }

  /** The fields of the batches that a writer takes. */
  public Schema inputSchema() {
    if (!hasDeletes) {
      return schema;
    }
    Types.NestedField isDelete =
        Types.NestedField.required(
            MetadataColumns.IS_DELETED.fieldId(),
            UUID.randomUUID().toString(),
            Types.BooleanType.get());
    return new Schema(Stream.concat(schema.columns().stream(), Stream.of(isDelete)).toList());
  }

  public FileKeys keys() {
    return new FileKeys(schema, spec, layout);
  }

  /** Deletes a data file that no commit has added, and its sidecars. */
  public void deleteFile(String dataLocation) {
    storage.delete(dataLocation);
    StoredFile file = new StoredFile(dataLocation, 0, 0);
    storage.delete(indexes.ownSidecar(file));
    if (layout.orientation() == Orientation.HYBRID) {
      storage.delete(indexes.rowSidecar(file));
    }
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
