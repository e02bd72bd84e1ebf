package dev.winnow.spark.metadata;

import dev.winnow.format.filter.Term;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.reader.manifest.ColumnMetrics;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.ddl.Partitioning;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.jspecify.annotations.Nullable;

/** One row for each data file of a snapshot. */
final class FilesTable implements MetadataTable.Kind {
  private static final StructType FIXED =
      StructType.fromDDL(
          "file_path STRING, partition STRING, layout_id INT, bucket INT, record_count BIGINT, file_size_in_bytes BIGINT");

  @Override
  public StructType schema(TableVersion table) {
    DataType segment = segmentType(table);
    return FIXED.add("segment_min", segment).add("segment_max", segment);
  }

  @Override
  public List<InternalRow> rows(TableVersion table) {
    Map<Integer, PartitionSpec> specs = table.specs();
    List<Term.Column> key = table.layout().segmentKey();
    DataType segment = segmentType(table);
    List<InternalRow> rows = new ArrayList<>();
    for (FileEntry entry : LiveFiles.of(table)) {
      DataFile file = entry.data();
      DataFileName name = DataFileName.parse(file.location());
      boolean isBucketed =
          name != null && !table.layout(name.layoutId()).distributionKey().isEmpty();
      PartitionSpec spec = Objects.requireNonNull(specs.get(file.specId()));
      ColumnMetrics.Column bounds = entry.metrics().of(key.isEmpty() ? -1 : key.get(0).fieldId());
      rows.add(
          Rows.row(
              file.location(),
              spec.isPartitioned() ? partition(spec, file.partition()) : null,
              name == null ? null : name.layoutId(),
              name != null && isBucketed ? name.bucket() : null,
              file.recordCount(),
              file.fileSizeInBytes(),
              bound(key, bounds.lower(), segment),
              bound(key, bounds.upper(), segment)));
    }
    return rows;
  }

  /** A value may be narrower than its column is today, which Iceberg's own text refuses. */
  private static String partition(PartitionSpec spec, StructLike values) {
    return IntStream.range(0, spec.fields().size())
        .mapToObj(
            at ->
                spec.fields().get(at).name()
                    + "="
                    + Partitioning.text(spec, at, values.get(at, Object.class)))
        .collect(Collectors.joining("/"));
  }

  /** The type of the segment key's first column; a string type with no limit and no collation. */
  private static DataType segmentType(TableVersion table) {
    List<Term.Column> key = table.layout().segmentKey();
    DataType type =
        key.isEmpty()
            ? DataTypes.StringType
            : SparkTypes.toSpark(key.get(0).field(), table.metadata().properties());
    return type instanceof CharType || type instanceof VarcharType ? DataTypes.StringType : type;
  }

  private static @Nullable Object bound(
      List<Term.Column> key, @Nullable ByteBuffer bound, DataType type) {
    return bound == null
        ? null
        : SparkValues.fromValue(IcebergValues.fromBound(key.get(0).type(), bound), type);
  }
}
