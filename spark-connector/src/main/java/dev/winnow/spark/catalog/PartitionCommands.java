package dev.winnow.spark.catalog;

import dev.winnow.format.filter.Term;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.reader.manifest.LiveFiles;
import dev.winnow.spark.ddl.Partitioning;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.LogicalExpressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.And;
import org.apache.spark.sql.connector.expressions.filter.Or;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** SHOW, DROP and TRUNCATE PARTITION. A partition exists exactly while it has files. */
interface PartitionCommands extends SupportsAtomicPartitionManagement, SupportsDeleteV2 {
  TableVersion readVersion();

  /** A column's own name and type; for a transform, the text in the names of its folders. */
  @Override
  default StructType partitionSchema() {
    TableVersion table = readVersion();
    StructType schema = new StructType();
    for (PartitionField field : table.metadata().spec().fields()) {
      Term.Column source = Term.Column.of(table.schema(), field.sourceId());
      schema =
          field.transform().isIdentity()
              ? schema.add(
                  source.name(), SparkTypes.toSpark(source.field(), table.metadata().properties()))
              : schema.add(field.name(), DataTypes.StringType);
    }
    return schema;
  }

  @Override
  default InternalRow[] listPartitionIdentifiers(String[] names, InternalRow wanted) {
    StructType schema = partitionSchema();
    if (schema.isEmpty()) {
      throw new IllegalArgumentException(name() + " is not partitioned");
    }
    PartitionSpec spec = readVersion().metadata().spec();
    return LiveFiles.of(readVersion()).stream()
        .filter(file -> file.data().specId() == spec.specId())
        .map(file -> identifier(spec, file.data().partition(), schema))
        .distinct()
        .filter(
            partition ->
                IntStream.range(0, names.length)
                    .allMatch(
                        i -> {
                          int at = schema.fieldIndex(names[i]);
                          DataType type = schema.apply(at).dataType();
                          return Objects.deepEquals(partition.get(at, type), wanted.get(i, type));
                        }))
        .toArray(InternalRow[]::new);
  }

  private static InternalRow identifier(
      PartitionSpec spec, StructLike partition, StructType schema) {
    InternalRow row = new GenericInternalRow(schema.size());
    for (int i = 0; i < schema.size(); i++) {
      Object value = partition.get(i, Object.class);
      Type type = spec.partitionType().fields().get(i).type();

      if (value != null) {
        row.update(
            i,
            spec.fields().get(i).transform().isIdentity()
                ? SparkValues.fromValue(
                    IcebergValues.fromJava(type, value), schema.apply(i).dataType())
                : UTF8String.fromString(Partitioning.text(spec, i, value)));
      }
    }
    return row;
  }

  @Override
  default boolean dropPartitions(InternalRow[] partitions) {
    Arrays.stream(partitions)
        .map(this::rowsOf)
        .reduce(Or::new)
        .ifPresent(rows -> deleteWhere(new Predicate[] {rows}));
    return true;
  }

  @Override
  default boolean purgePartitions(InternalRow[] partitions) {
    return dropPartitions(partitions);
  }

  @Override
  default boolean purgePartition(InternalRow partition) {
    return dropPartition(partition);
  }

  @Override
  default boolean truncatePartitions(InternalRow[] partitions) {
    return dropPartitions(partitions);
  }

  @Override
  default boolean truncatePartition(InternalRow partition) {
    return dropPartition(partition);
  }

  private Predicate rowsOf(InternalRow partition) {
    List<Transform> transforms = Partitioning.partitions(readVersion());
    StructType schema = partitionSchema();
    List<Predicate> tests = new ArrayList<>();
    for (Transform transform : transforms) {
      if (!transform.name().equals("identity")) {
        throw new UnsupportedOperationException(
            name()
                + " is partitioned by "
                + transform.describe()
                + "; remove its rows with DELETE FROM ... WHERE");
      }
      DataType type = schema.apply(tests.size()).dataType();
      Object value = partition.get(tests.size(), type);
      Expression column = transform.references()[0];
      tests.add(
          value == null
              ? new Predicate("IS_NULL", new Expression[] {column})
              : new Predicate(
                  "=", new Expression[] {column, LogicalExpressions.literal(value, type)}));
    }
    return tests.stream().reduce(And::new).orElseThrow();
  }

  @Override
  default void createPartitions(InternalRow[] partitions, Map<String, String>[] properties) {
    throw new UnsupportedOperationException(
        "A partition appears with its first row; leave out ADD PARTITION and insert the rows");
  }

  @Override
  default void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw new UnsupportedOperationException(
        "A partition of a Winnow table has no properties or location of its own");
  }

  @Override
  default Map<String, String> loadPartitionMetadata(InternalRow partition) {
    return Map.of();
  }
}
