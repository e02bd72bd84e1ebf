package dev.winnow.format.table;

import dev.winnow.format.io.Storage;
import dev.winnow.format.layout.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** Tables with files that exist only in their metadata. */
final class Commits {
  static final Storage LOCAL = new Storage(Configuration::new);
  static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  static final TableDefinition PLAIN =
      new TableDefinition(SCHEMA, PartitionSpec.unpartitioned(), Layout.PLAIN, Map.of());

  private Commits() {}

  static void append(Table table, String name) {
    DataFile file =
        DataFiles.builder(table.spec())
            .withPath(table.location() + "/data/" + name + ".parquet")
            .withFileSizeInBytes(1)
            .withRecordCount(1)
            .build();
    table.newFastAppend().appendFile(file).commit();
  }

  static List<String> fileNames(Table table) {
    List<String> names = new ArrayList<>();
    table
        .newScan()
        .planFiles()
        .forEach(task -> names.add(task.file().location().replaceAll(".*/|\\.parquet", "")));
    return names;
  }
}
