package dev.winnow.spark.fuzz;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.RowSelection;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.TextPattern;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.Index;
import dev.winnow.format.index.IndexBuilder;
import dev.winnow.format.index.IndexKinds;
import dev.winnow.format.index.dictionary.DictionaryKind;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.index.kind.TermValues;
import dev.winnow.format.io.SharedCache;
import dev.winnow.format.io.StoredFile;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;

/** A sidecar with right checksums, of which every kind of index is asked. No question may fail. */
record SidecarTarget(Path folder) implements Target {
  private static final int GRANULE_ROWS = 16;
  private static final Term.Column NUMBER = Term.Column.of(Columns.SCHEMA, 1);
  private static final Term.Column TEXT = Term.Column.of(Columns.SCHEMA, 2);
  private static final KeyIndex KEY = new KeyIndex(List.of(NUMBER));
  private static final StoredFile OWNER = new StoredFile("/d.parquet", 1, Columns.ROWS);

  private static final List<Index> INDEXES =
      Stream.concat(
              Stream.of("minmax", "set", "bloom_filter", "bitmap", "token", "ngram")
                  .map(kind -> IndexKinds.of(kind, List.of(), Map.of())),
              Stream.of(new DictionaryKind()))
          .flatMap(
              kind ->
                  Stream.of(NUMBER, TEXT)
                      .filter(column -> kind.typesInstead(column.type()) == null)
                      .map(column -> Index.named("i", kind, column)))
          .toList();

  private static final List<Filter.Leaf> LEAVES =
      List.of(
          new Filter.In(NUMBER, ValueSet.of(Value.of(1007))),
          new Filter.In(NUMBER, ValueSet.between(Value.of(1020), Value.of(1090))),
          new Filter.In(TEXT, ValueSet.of(Value.of(Columns.text(1)))),
          new Filter.In(TEXT, ValueSet.above(Value.of("word3")).withNull(true)),
          new Filter.Match(
              TEXT, new TextPattern(TextPattern.Place.END, Value.of("and more")), false));

  @Override
  public List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (Index index : INDEXES) {
      IndexBuilder builder = new IndexBuilder(GRANULE_ROWS);
      List<Vector> input = List.of(Columns.vector(index.term().inputs().get(0).fieldId()));
      builder.add(List.of(index), TermValues.of(index.term(), input, GRANULE_ROWS));
      seeds.add(bytesOf(builder));
    }
    IndexBuilder builder = new IndexBuilder(GRANULE_ROWS);
    builder.add(KEY, List.of(Columns.vector(1)));
    seeds.add(bytesOf(builder));
    return seeds;
  }

  private byte[] bytesOf(IndexBuilder builder) throws IOException {
    Path file = folder.resolve(UUID.randomUUID().toString());
    builder.write(Columns.STORAGE, file.toString(), OWNER);
    return Files.readAllBytes(file);
  }

  @Override
  public boolean accepts(byte[] input) throws IOException {
    SharedCache.clear();
    Path file = folder.resolve("fuzzed.index");
    Files.deleteIfExists(file);
    Files.write(file, Checksums.ofSidecar(input));
    try (FileIndexes indexes = FileIndexes.open(Columns.STORAGE, OWNER, List.of(file.toString()))) {
      for (Index index : INDEXES) {
        LEAVES.stream()
            .filter(leaf -> leaf.term().equals(index.term()))
            .forEach(leaf -> indexes.select(index, leaf, RowSelection.unknown(Columns.ROWS)));
      }
      for (Term.Column column : List.of(NUMBER, TEXT)) {
        indexes.bounds(column);
        indexes.bitmaps(column);
      }
      indexes.keyRows(KEY, new Random(1).longs(64).toArray());
      return indexes.faults().isEmpty();
    }
  }
}
