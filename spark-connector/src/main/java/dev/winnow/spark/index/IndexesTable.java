package dev.winnow.spark.index;

import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.table.TableVersion;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.reader.sorted.Coverage;
import dev.winnow.reader.sorted.LiveRun;
import dev.winnow.spark.metadata.MetadataTable;
import dev.winnow.spark.metadata.Rows;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A row for each declared index: what it is, its size, and how much of the table it covers. */
public final class IndexesTable implements MetadataTable.Kind {
  public static final StructType SCHEMA =
      new StructType()
          .add("name", DataTypes.StringType, false)
          .add("kind", DataTypes.StringType, false)
          .add("terms", DataTypes.StringType, false)
          .add("options", DataTypes.StringType, false)
          .add("size_in_bytes", DataTypes.LongType, false)
          .add("files_covered", DataTypes.LongType, false)
          .add("rows_covered", DataTypes.LongType, false)
          .add("coverage", DataTypes.DoubleType, false)
          .add("include", DataTypes.StringType, false);

  @Override
  public StructType schema(TableVersion version) {
    return SCHEMA;
  }

  @Override
  public List<InternalRow> rows(TableVersion version) {
    return IndexDefinition.of(version).stream().map(each -> row(each, version)).toList();
  }

  private static InternalRow row(IndexDefinition definition, TableVersion version) {
    List<Index> indexes = definition.bind(version);
    long bytes = 0;
    long files = 0;
    long coveredRows = 0;
    long allRows = 0;
    for (FileEntry file : LiveFiles.of(version)) {
      long rows = file.stored().rowCount() - file.deletedRows();
      allRows += rows;
      try (FileIndexes present = TableIndexes.of(version).open(file.stored())) {
        List<Long> sizes =
            indexes.stream().flatMap(index -> Stream.ofNullable(present.size(index))).toList();
        bytes += sizes.stream().mapToLong(Long::longValue).sum();
        if (!sizes.isEmpty() && sizes.size() == indexes.size()) {
          files++;
          coveredRows += rows;
        }
      }
    }
    SortedIndex sorted = SortedIndex.find(version, definition.name());
    for (LiveRun run :
        sorted == null ? List.<LiveRun>of() : Coverage.checked(version, sorted).runs()) {
      bytes += run.parts().stream().mapToLong(part -> part.stored().size()).sum();
      files += run.files().size();
      coveredRows += run.rows() - run.files().stream().mapToLong(FileEntry::deletedRows).sum();
    }
    IndexRequest spelled = IndexRequest.of(definition, version.schema());
    return Rows.row(
        spelled.name(),
        spelled.kind(),
        spelled.termsText(),
        spelled.optionsText(),
        bytes,
        files,
        coveredRows,
        allRows == 0 ? 1.0 : (double) coveredRows / allRows,
        String.join(", ", spelled.include()));
  }
}
