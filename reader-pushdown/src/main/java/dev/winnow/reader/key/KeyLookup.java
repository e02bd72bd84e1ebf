package dev.winnow.reader.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.TableIndexes;
import dev.winnow.format.io.Storage;
import dev.winnow.format.key.Keys;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.DataFileName;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.BucketHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.data.RowStorage;
import dev.winnow.reader.manifest.FileEntry;
import dev.winnow.reader.manifest.LiveFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Finds the live row of a key in one version of a table. Thread-safe; keep it with the version. */
public final class KeyLookup {
  /** A row of a file: some of its columns, as vectors, and its place in those. */
  public record Found(FileEntry file, List<Vector> columns, int row) {}

  private record Candidate(FileEntry entry, KeyFile file, @Nullable String rowSidecar) {}

  /** The files of one layout, by bucket. Those of other engines have no layout, and one bucket. */
  private record Group(Layout layout, Map<Integer, List<Candidate>> buckets) {}

  private final Storage storage;
  private final PrimaryKey key;
  private final List<Group> groups;

  public KeyLookup(TableVersion table) {
    PrimaryKey declared = table.primaryKey();
    if (declared == null) {
      throw new IllegalArgumentException(
          "The table at "
              + table.location()
              + " has no primary key; scan it with a filter instead");
    }
    this.storage = table.storage();
    this.key = declared;
    TableIndexes indexes = TableIndexes.of(table);
    Map<Integer, Group> byLayout = new HashMap<>();
    for (FileEntry entry : LiveFiles.of(table)) {
      DataFileName name = entry.name();
      boolean isPlaced = name != null && hashesAlike(table.layout(name.layoutId()), table.schema());
      byLayout
          .computeIfAbsent(
              name != null && isPlaced ? name.layoutId() : -1,
              id -> new Group(id < 0 ? Layout.PLAIN : table.layout(id), new HashMap<>()))
          .buckets()
          .computeIfAbsent(
              name != null && isPlaced ? name.bucket() : 0, bucket -> new ArrayList<>())
          .add(
              new Candidate(
                  entry, KeyFile.of(entry, key, indexes), RowStorage.sidecarOf(table, entry)));
    }
    this.groups = List.copyOf(byLayout.values());
  }

  /** A decimal that was widened past 18 digits no longer has the form that was hashed. */
  private static boolean hashesAlike(Layout layout, Schema schema) {
    return layout.distributionKey().stream()
        .allMatch(column -> column.key().equals(Term.Column.of(schema, column.fieldId()).key()));
  }

  /**
   * Null if no live row has the key.
   *
   * @param values one for each of {@link PrimaryKey#columns()}, in the form of its type
   * @param others columns to read too, in the read that confirms the key
   */
  public @Nullable Found find(List<Value> values, List<Term.Column> others) {
    List<Term.Column> read = new ArrayList<>(others);
    read.addAll(key.columns());
    Keys wanted = Keys.of(key.columns(), List.of(values));
    KeySearch search = new KeySearch(storage, key, wanted);
    RowFetcher fetcher = new RowFetcher(storage, read);
    List<Found> found = new ArrayList<>(1);
    for (Group group : groups) {
      for (Candidate candidate :
          group.buckets().getOrDefault(bucket(group.layout(), values), List.of())) {
        fetcher.fetch(
            candidate.entry().stored(),
            RowStorage.favoursRows(read) ? candidate.rowSidecar() : null,
            search.candidates(candidate.file()),
            (positions, columns) -> {
              Keys stored = new Keys(columns.subList(others.size(), columns.size()));
              for (int row = 0; row < positions.length; row++) {
                if (wanted.isSame(0, stored, row)) {
                  found.add(new Found(candidate.entry(), columns, row));
                }
              }
            });
        if (!found.isEmpty()) {
          return found.get(0);
        }
      }
    }
    return null;
  }

  private int bucket(Layout layout, List<Value> values) {
    int hash = BucketHash.SEED;
    for (Term.Column column : layout.distributionKey()) {
      for (int i = 0; i < values.size(); i++) {
        if (key.columns().get(i).fieldId() == column.fieldId()) {
          hash = BucketHash.mix(hash, column.type(), values.get(i));
        }
      }
    }
    return BucketHash.bucket(hash, layout.bucketCount());
  }
}
