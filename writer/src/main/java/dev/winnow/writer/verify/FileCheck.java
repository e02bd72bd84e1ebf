package dev.winnow.writer.verify;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.vector.StructVector;
import dev.winnow.reader.avro.RowFileReader;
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
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The checks of one data file, which any process can run.
 *
 * @param layout absent if the file promises none, or if one of its key columns has changed since
 * @param bounds what the manifest says of each atomic column
 */
public record FileCheck(
    TableIndexes indexes,
    Schema schema,
    StoredFile file,
    @Nullable DeletionVector deletes,
    @Nullable String rowSidecar,
    @Nullable Layout layout,
    Map<Term.Column, Bounds> bounds)
    implements Serializable {

  private static final int BATCH_ROWS = 4096;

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
        bounds);
  }

  /** What is cached counts as read, so clear the cache first. */
  public List<Problem> run() {
    List<Problem> problems = new ArrayList<>();
    if (deletes != null) {
      attempt(
          Problem.Check.CHECKSUM,
          deletes.location(),
          () -> deletes.rows(indexes.storage()),
          problems);
    }
    try (IndexCheck indexCheck = new IndexCheck(indexes, schema, file)) {
      RowCheck rowCheck = new RowCheck(this);
      attempt(
          Problem.Check.CHECKSUM,
          file.location(),
          () -> {
            read(
                (positions, rows) -> {
                  rowCheck.add(positions, rows);
                  indexCheck.add(positions, rows);
                });
            problems.addAll(indexCheck.finish());
          },
          problems);
      problems.addAll(rowCheck.problems());
    }
    if (rowSidecar != null) {
      attempt(Problem.Check.INDEX, rowSidecar, () -> readRows(rowSidecar), problems);
    }
    return problems;
  }

  private void read(BiConsumer<int[], StructVector> consumer) {
    long size = indexes.storage().size(file.location());
    if (size != file.size()) {
      throw new DamagedFileException(
          file.location(), "it has " + size + " bytes in place of " + file.size());
    }
    new RowFetcher(indexes.storage(), schema.columns().stream().map(Term.Column::new).toList())
        .fetchAll(
            file,
            (positions, columns) ->
                consumer.accept(positions, new StructVector(positions.length, null, columns)));
  }

  /** Each block holds all columns of its rows, so reading one column checks them all. */
  private void readRows(String sidecar) {
    Term.Column column = new Term.Column(schema.columns().get(0));
    try (RowFileReader reader = new RowFileReader(indexes.storage(), sidecar, file)) {
      for (int start = 0; start < file.rowCount(); ) {
        int[] rows =
            IntStream.range(start, Math.min(file.rowCount(), start + BATCH_ROWS)).toArray();
        start += reader.read(column, rows, reader.fit(rows, rows.length)).size();
      }
    }
  }

  private static void attempt(
      Problem.Check check, String location, Runnable reading, List<Problem> problems) {
    try {
      reading.run();
    } catch (DamagedFileException | UncheckedIOException e) {
      problems.add(Problem.of(check, location, e));
    }
  }
}
