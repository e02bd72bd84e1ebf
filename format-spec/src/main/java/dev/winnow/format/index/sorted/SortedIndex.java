package dev.winnow.format.index.sorted;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A sorted index, bound to the schema of one version of its table.
 *
 * @param id names its runs, and changes with anything that their order or placement depends on
 * @param shape describes the files of its runs as those of a table, clustered by the keys
 */
public record SortedIndex(String name, String id, List<Key> keys, TableVersion shape) {
  /** Where runs are, within the folder of the table. */
  public static final String FOLDER = "/_winnow/sorted";

  /** The most bytes that the keys of one row may have together. */
  public static final int MAX_KEY_BYTES = 32 << 10;

  /** Above the ids of a table's fields, and below those that Iceberg reserves. */
  private static final int ENTRY_ID = 2_000_000_000;

  /** A task holds the wanted rows of a few such files at once. */
  private static final long MAX_FILE_BYTES = 8 << 20;

  private static final Cache<TableVersion, List<SortedIndex>> BY_VERSION =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  /** A term of the table, and the column that has its values in a run. */
  public record Key(Term term, Term.Column column) implements Serializable {}

  /** Those of a table's sorted indexes whose terms can all be computed. */
  public static List<SortedIndex> of(TableVersion table) {
    return BY_VERSION.get(
        table,
        version ->
            IndexDefinition.of(version).stream()
                .flatMap(definition -> Stream.ofNullable(bind(definition, version)))
                .toList());
  }

  /** The index with a name, in any letter case, if the table has one that is sorted. */
  public static @Nullable SortedIndex find(TableVersion table, String name) {
    return of(table).stream()
        .filter(each -> each.name.equalsIgnoreCase(name))
        .findAny()
        .orElse(null);
  }

  /** The term of the table whose values a column of the runs has. */
  public static Term termOf(List<Key> keys, Term.Column column) {
    return keys.stream()
        .filter(key -> key.column().fieldId() == column.fieldId())
        .map(Key::term)
        .findFirst()
        .orElse(column);
  }

  /** Numbers an entry's row among all the rows of its run's data files, taken in order. */
  public Term.Column entry() {
    return new Term.Column(shape.schema().findField(ENTRY_ID));
  }

  /** Where the descriptions of runs are, with a slash at the end. */
  public String folder() {
    return shape.location() + "/";
  }

  private static @Nullable SortedIndex bind(IndexDefinition definition, TableVersion table) {
    if (!definition.kind().equals(SortedOptions.KIND)) {
      return null;
    }
    Schema schema = table.schema();
    List<Types.NestedField> fields = new ArrayList<>();
    fields.add(
        Types.NestedField.required(ENTRY_ID, unused("_entry", schema), Types.LongType.get()));
    Set<Integer> copied = new HashSet<>(definition.include());
    List<Key> keys = new ArrayList<>();
    List<SortColumn> order = new ArrayList<>();
    StringBuilder identity = new StringBuilder(definition.name().toLowerCase(Locale.ROOT));
    for (StoredTerm stored : definition.terms()) {
      List<Term> terms = IndexDefinition.bind(stored, schema, table.metadata().properties());
      if (terms.size() != 1 || !terms.get(0).type().isPrimitiveType()) {
        return null;
      }
      Term term = terms.get(0);
      if (term instanceof Term.Column column) {
        copied.add(column.fieldId());
        keys.add(new Key(term, column));
      } else {
        int number = keys.size() + 1;
        Types.NestedField computed =
            Types.NestedField.optional(
                ENTRY_ID + number, unused("_key" + number, schema), term.type());
        fields.add(computed);
        keys.add(new Key(term, new Term.Column(computed)));
      }
      order.add(new SortColumn(keys.get(keys.size() - 1).column(), stored.descending()));
      identity.append(stored.descending() ? "\n-" : "\n+").append(term.key());
    }
    fields.addAll(TypeUtil.select(schema, copied).columns());
    int partitions = SortedOptions.of(definition.options()).hashPartitions();
    List<Term.Column> hashed = partitions == 0 ? List.of() : List.of(keys.get(0).column());
    hashed.forEach(column -> identity.append("\n" + partitions + " " + column.type()));
    Layout layout =
        new Layout(
            0,
            hashed,
            partitions,
            order,
            List.of(),
            Math.min(table.layout().granularity(), Layout.DEFAULT_GRANULARITY));
    return new SortedIndex(
        definition.name(),
        UUID.nameUUIDFromBytes(identity.toString().getBytes(StandardCharsets.UTF_8)).toString(),
        List.copyOf(keys),
        shape(table, new Schema(fields), layout));
  }

  private static TableVersion shape(TableVersion table, Schema schema, Layout layout) {
    TableSettings settings = table.settings();
    Map<String, String> properties =
        Map.of(
            TableSettings.BITMAP_COLUMNS, "",
            TableSettings.COMPRESSION, settings.compression(),
            TableSettings.TARGET_FILE_SIZE,
                Long.toString(Math.min(MAX_FILE_BYTES, settings.targetFileSize())));
    return table.derived(
        table.location() + FOLDER,
        new TableDefinition(schema, PartitionSpec.unpartitioned(), layout, properties));
  }

  private static String unused(String name, Schema schema) {
    return schema.asStruct().caseInsensitiveField(name) == null ? name : unused("_" + name, schema);
  }
}
