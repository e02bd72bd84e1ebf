package dev.winnow.spark.index;

import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.sorted.RunLists;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.table.StoredTable;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.write.RunJob;
import dev.winnow.writer.sorted.NewRuns;
import dev.winnow.writer.sorted.SortedRuns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Adds and removes the definitions of a table's indexes. Neither touches a data file. */
public final class IndexChanges {
  private IndexChanges() {}

  /** Makes new files get the index. Does nothing if the name is taken and that is allowed. */
  public static void add(StoredTable table, IndexRequest request, boolean ifNotExists) {
    if (ifNotExists && find(IndexDefinition.of(table.current()), request.name()) != null) {
      return;
    }
    table.update(version -> added(version, request, ifNotExists));
  }

  /** Adds a sorted index together with its first run, so that a bad key leaves nothing behind. */
  public static void addSorted(StoredTable table, IndexRequest request, boolean ifNotExists) {
    TableVersion start = table.current();
    if (ifNotExists && find(IndexDefinition.of(start), request.name()) != null) {
      return;
    }
    TableVersion declared = start.withMetadata(added(start, request, false));
    SortedIndex index = Objects.requireNonNull(SortedIndex.find(declared, request.name()));
    NewRuns runs = SortedRuns.rebuild(declared, index, RunJob.ENGINE);
    table.update(latest -> runs.applyTo(latest.withMetadata(added(latest, request, ifNotExists))));
  }

  private static TableMetadata added(
      TableVersion version, IndexRequest request, boolean ifNotExists) {
    List<IndexDefinition> all = new ArrayList<>(IndexDefinition.of(version));
    if (!ifNotExists || find(all, request.name()) == null) {
      add(all, request, version.schema(), version.metadata().properties());
    }
    return with(version, all);
  }

  /** The properties that give a new table these indexes. */
  public static Map<String, String> properties(
      List<IndexRequest> requests, Schema schema, Map<String, String> properties) {
    List<IndexDefinition> all = new ArrayList<>();
    requests.forEach(request -> add(all, request, schema, properties));
    return all.isEmpty() ? Map.of() : Map.of(IndexDefinition.PROPERTY, IndexDefinition.format(all));
  }

  private static void add(
      List<IndexDefinition> all,
      IndexRequest request,
      Schema schema,
      Map<String, String> properties) {
    if (find(all, request.name()) != null) {
      throw new IllegalArgumentException(
          "index %s already exists; choose another name, drop it first, or finish building it with ALTER TABLE ... MATERIALIZE INDEX %1$s"
              .formatted(request.name()));
    }
    all.add(request.define(schema, properties));
  }

  public static void drop(StoredTable table, String name, boolean ifExists) {
    if (ifExists && find(IndexDefinition.of(table.current()), name) == null) {
      return;
    }
    table.update(
        version -> {
          List<IndexDefinition> all = new ArrayList<>(IndexDefinition.of(version));
          all.remove(ifExists ? find(all, name) : require(version, name));
          TableVersion without = version.withMetadata(with(version, all));
          return RunLists.with(without, index -> RunLists.of(without, index));
        });
  }

  /** The definition with a name, in any letter case. */
  static IndexDefinition require(TableVersion version, String name) {
    List<IndexDefinition> all = IndexDefinition.of(version);
    IndexDefinition found = find(all, name);
    if (found == null) {
      throw new IllegalArgumentException(
          "index %s does not exist; the table has %s"
              .formatted(
                  name,
                  all.isEmpty()
                      ? "none"
                      : all.stream().map(IndexDefinition::name).collect(Collectors.joining(", "))));
    }
    return found;
  }

  private static @Nullable IndexDefinition find(List<IndexDefinition> all, String name) {
    return all.stream().filter(each -> each.name().equalsIgnoreCase(name)).findAny().orElse(null);
  }

  private static TableMetadata with(TableVersion version, List<IndexDefinition> all) {
    return TableMetadata.buildFrom(version.metadata())
        .setProperties(Map.of(IndexDefinition.PROPERTY, IndexDefinition.format(all)))
        .build();
  }
}
