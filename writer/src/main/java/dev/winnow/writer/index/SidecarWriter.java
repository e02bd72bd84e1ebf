package dev.winnow.writer.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexBuilder;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.Columns;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Builds indexes of one data file from its columns, and writes them as one sidecar. */
public final class SidecarWriter {
  private SidecarWriter() {}

  /**
   * Writes a new data file's own sidecar, with all of the table's indexes.
   *
   * @param columns a vector for each top-level field of the schema, in the file's row order
   * @return the sidecar's location
   */
  public static String write(
      TableIndexes indexes, StoredFile file, Schema schema, List<Vector> columns) {
    StructVector rows = new StructVector(file.rowCount(), null, columns);
    String location = indexes.ownSidecar(file);
    build(
            indexes.all(),
            indexes.key(),
            indexes.granuleRows(),
            column -> new Columns(schema).get(rows, column.fieldId()))
        .write(indexes.storage(), location, file);
    return location;
  }

  /** Takes one term at a time, so that only its inputs need be in memory. */
  static IndexBuilder build(
      List<Index> indexes,
      @Nullable KeyIndex key,
      int granuleRows,
      Function<Term.Column, Vector> columns) {
    IndexBuilder builder = new IndexBuilder(granuleRows);
    indexes.stream()
        .collect(Collectors.groupingBy(Index::term, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (term, onTerm) -> {
              List<Vector> inputs = term.inputs().stream().map(columns).toList();
              builder.add(onTerm, TermValues.of(term, inputs, granuleRows));
            });
    if (key != null) {
      builder.add(key, key.columns().stream().map(columns).toList());
    }
    return builder;
  }
}
