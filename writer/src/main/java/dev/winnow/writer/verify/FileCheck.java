package dev.winnow.writer.verify;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.key.RowFetcher;
import dev.winnow.reader.manifest.Bounds;
import dev.winnow.reader.manifest.DeletionVector;
import dev.winnow.reader.manifest.FileEntry;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The checks of one data file, which any process can run.
 *
 * @param layout absent if the file promises none, or if one of its key columns has changed since
 * @param granularities those that its indexes may have been built with, the likeliest first
 * @param bounds what the manifest says of each atomic column
 * @param partition its value of each field of the spec whose column is still there
 */
public record FileCheck(
    TableIndexes indexes,
    Schema schema,
    StoredFile file,
    @Nullable DeletionVector deletes,
    @Nullable String rowSidecar,
    @Nullable Layout layout,
    List<Integer> granularities,
    Map<Term.Column, Bounds> bounds,
    PartitionSpec spec,
    Map<PartitionField, @Nullable Value> partition)
    implements Serializable {

  public static FileCheck of(TableVersion table, FileEntry file) {
    Schema schema = table.schema();
    DataFileName name = file.name();
    Layout layout = name == null ? null : table.layout(name.layoutId());
    Map<Term.Column, Bounds> bounds = new LinkedHashMap<>();
    for (int id : new TreeSet<>(TypeUtil.indexById(schema.asStruct()).keySet())) {
      if (schema.findType(id).isPrimitiveType() && schema.accessorForField(id) != null) {
        Term.Column column = Term.Column.of(schema, id);
        bounds.put(column, file.bounds(column));
      }
    }
    return new FileCheck(
        TableIndexes.of(table),
        schema,
        file.stored(),
        file.deletionVector(),
        RowStorage.sidecarOf(table, file),
        layout != null && layout.fits(schema) ? layout : null,
        Stream.concat(Stream.ofNullable(layout), table.layouts().stream())
            .map(Layout::granularity)
            .distinct()
            .toList(),
        bounds,
        file.spec(),
        partitionOf(file, schema));
  }

  private static Map<PartitionField, @Nullable Value> partitionOf(FileEntry file, Schema schema) {
    Map<PartitionField, @Nullable Value> partition = new LinkedHashMap<>();
    for (int i = 0; i < file.spec().fields().size(); i++) {
      PartitionField field = file.spec().fields().get(i);
      Type source = schema.findType(field.sourceId());
      if (source != null && !(field.transform() instanceof UnknownTransform)) {
        Object value = file.data().partition().get(i, Object.class);
        partition.put(
            field,
            value == null
                ? null
                : IcebergValues.fromJava(field.transform().getResultType(source), value));
      }
    }
    return partition;
  }

  List<Term.Column> columns() {
    return schema.columns().stream().map(Term.Column::new).toList();
  }

  /** What is cached counts as read, so clear the cache first. */
  public List<Problem> run() {
    List<Problem> problems = new ArrayList<>();
    if (deletes != null) {
      attempt(deletes.location(), () -> deletes.rows(indexes.storage()), problems);
    }
    RowCheck rowCheck = new RowCheck(this);
    attempt(file.location(), () -> checkRows(rowCheck, problems), problems);
    problems.addAll(rowCheck.problems());
    return problems;
  }

  private void checkRows(RowCheck rowCheck, List<Problem> problems) {
    if (rowSidecar == null) {
      read(rowCheck::add);
    } else {
      RowCopyCheck copy = new RowCopyCheck(this, rowSidecar);
      BiConsumer<int[], StructVector> first = rowCheck::add;
      read(first.andThen(copy::add));
      problems.addAll(copy.finish());
    }
    problems.addAll(IndexCheck.run(this));
  }

  private void read(BiConsumer<int[], StructVector> consumer) {
    long size = indexes.storage().size(file.location());
    if (size != file.size()) {
      throw new DamagedFileException(
          file.location(), "it has " + size + " bytes in place of " + file.size());
    }
    new RowFetcher(indexes.storage(), columns())
        .fetchAll(
            file,
            (positions, columns) ->
                consumer.accept(positions, new StructVector(positions.length, null, columns)));
  }

  private static void attempt(String location, Runnable reading, List<Problem> problems) {
    try {
      reading.run();
    } catch (DamagedFileException | UncheckedIOException e) {
      problems.add(Problem.of(Problem.Check.CHECKSUM, location, e));
    }
  }
}
