package dev.winnow.writer.key;

import dev.winnow.format.index.IndexBuilder;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.store.FileStore;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.vector.StructVector;
import dev.winnow.writer.parquet.DataFileOptions;
import dev.winnow.writer.parquet.DataFileWriter;
import dev.winnow.writer.parquet.WrittenFile;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Writes files of deleted keys with their sequence values, each with its key index. */
public record KeyFileWriter(TableIndexes indexes, PrimaryKey key, TableSettings settings) {
  /** The columns of such a file, all at the top level and with the table's field ids. */
  public Schema schema() {
    return new Schema(
        key.columnsAndSequence().stream()
            .map(
                column ->
                    Types.NestedField.required(
                        column.fieldId(), "c" + column.fieldId(), column.type()))
            .toList());
  }

  /** After a failure the caller deletes the file and its sidecar. */
  public WrittenFile write(String location, StructVector keys) {
    Storage storage = indexes.storage();
    DataFileOptions options =
        new DataFileOptions(
            Layout.DEFAULT_GRANULARITY, Codec.named(settings.compression()), Set.of());
    WrittenFile written = DataFileWriter.write(storage, location, schema(), keys.fields(), options);
    FileStore.of(storage, location).sync(location);
    IndexBuilder index = new IndexBuilder(Layout.DEFAULT_GRANULARITY);
    index.add(new KeyIndex(key.columns()), keys.fields().subList(0, key.columns().size()));
    index.write(storage, indexes.ownSidecar(written.file()), written.file());
    return written;
  }
}
