package dev.winnow.format.index;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.Storage;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A sidecar in a temporary folder, with one index of the given values. */
record IndexedFile(Index index, Vector values, StoredFile file, Path sidecar) {
  static final Storage STORAGE = new Storage(Configuration::new);

  static Term.Column column(Type type) {
    return new Term.Column(Types.NestedField.optional(1, "v", type));
  }

  static IndexedFile of(Path folder, IndexKind kind, Term term, Vector input, int granuleRows) {
    Index index = Index.named("i", kind, term);
    String name = UUID.randomUUID().toString();
    StoredFile file = new StoredFile(folder + "/" + name + ".parquet", 1000, input.size());
    IndexBuilder builder = new IndexBuilder(granuleRows);
    builder.add(List.of(index), TermValues.of(term, List.of(input), granuleRows));
    Path sidecar = folder.resolve(name + ".index");
    builder.write(STORAGE, sidecar.toString(), file);
    return new IndexedFile(index, input, file, sidecar);
  }

  static Vector vector(Type type, int size, IntFunction<@Nullable Value> value) {
    VectorBuilder builder = VectorBuilder.of(type);
    IntStream.range(0, size).forEach(row -> builder.appendValue(value.apply(row)));
    return builder.build();
  }

  FileIndexes open() {
    return FileIndexes.open(STORAGE, file, List.of(sidecar.toString()));
  }

  RowSelection select(Filter.Leaf leaf) {
    try (FileIndexes indexes = open()) {
      return indexes.select(index, leaf, RowSelection.unknown(file.rowCount()));
    }
  }

  /** The rows that pass, by testing each. */
  RoaringBitmap matching(Filter.Leaf leaf) {
    boolean[] passes = leaf.testBy(index.term(), values);
    return RoaringBitmap.bitmapOf(
        IntStream.range(0, values.size()).filter(row -> passes[row]).toArray());
  }
}
