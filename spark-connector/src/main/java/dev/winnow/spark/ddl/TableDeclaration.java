package dev.winnow.spark.ddl;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableVersion;
import dev.winnow.spark.catalyst.parser.IndexClause;
import dev.winnow.spark.index.IndexChanges;
import dev.winnow.spark.types.NewFields;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableInfo;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table as a statement or a DataFrame write describes it. Nothing here is checked yet.
 *
 * @param generated the expression of each generated column, by its name
 */
public record TableDeclaration(
    StructType columns,
    List<Transform> transforms,
    Map<String, String> properties,
    Map<String, String> generated) {
  /** The property in which the parser passes the INDEX clauses of a column list, as typed. */
  public static final String INLINE_INDEXES = "winnow.inline-indexes";

  /** Passes, and then stores, the columns of a PRIMARY KEY that is NOT ENFORCED. */
  public static final String UNENFORCED_KEY = "winnow.unenforced-primary-key";

  /** What Spark adds to say where a table is, which is the catalog's concern. */
  private static final Set<String> PLACEMENT =
      Set.of(
          TableCatalog.PROP_LOCATION,
          TableCatalog.PROP_PROVIDER,
          TableCatalog.PROP_EXTERNAL,
          TableCatalog.PROP_IS_MANAGED_LOCATION,
          TableCatalog.PROP_TABLE_TYPE,
          "path");

  public TableDeclaration(
      StructType columns, List<Transform> transforms, Map<String, String> properties) {
    this(columns, transforms, properties, Map.of());
  }

  public static TableDeclaration of(TableInfo table) {
    return new TableDeclaration(
        table.schema(),
        List.of(table.partitions()),
        table.properties(),
        GeneratedColumns.expressions(table));
  }

  /** The same with the known properties among a write's options. No other option is stored. */
  public TableDeclaration withOptions(Map<String, String> options) {
    Property.checkOptionNames(options.keySet());
    Map<String, String> merged = new HashMap<>(properties);
    options.forEach(
        (name, value) -> {
          if (Property.named(name) != null) {
            // Under a second spelling of the name, so that both values are compared.
            merged.put(merged.containsKey(name) ? name + " " : name, value);
          }
        });
    return new TableDeclaration(columns, transforms, merged, generated);
  }

  /** The same with those of a table's properties and indexes that still fit these columns. */
  public TableDeclaration inheriting(TableVersion table) {
    Map<String, String> inherited =
        new TreeMap<>(
            Comparator.comparing(Property.BUCKET_COUNT.toString()::equals)
                .thenComparing(name -> !name.equals(Property.PRIMARY_KEY.toString()))
                .thenComparing(Object::toString));
    inherited.putAll(PropertyText.declared(table));
    TableDeclaration result = this;
    for (Map.Entry<String, String> property : inherited.entrySet()) {
      if (!properties.containsKey(property.getKey())) {
        result = result.withIfValid(property.getKey(), property.getValue());
      }
    }
    for (String index : CreateStatement.indexes(table)) {
      String earlier = result.properties.get(INLINE_INDEXES);
      result = result.withIfValid(INLINE_INDEXES, earlier == null ? index : earlier + ", " + index);
    }
    return result;
  }

  private TableDeclaration withIfValid(String name, String value) {
    Map<String, String> more = new HashMap<>(properties);
    more.put(name, value);
    TableDeclaration wider = new TableDeclaration(columns, transforms, more, generated);
    try {
      wider.define(0);
      return wider;
    } catch (IllegalArgumentException noLongerFits) {
      return this;
    }
  }

  /** Checks the declaration, and gives its fields ids above the given one. */
  public TableDefinition define(int lastFieldId) {
    Map<String, String> stored = new HashMap<>();
    Schema schema;
    try {
      schema = new NewFields(lastFieldId, stored).schema(columns);
    } catch (ValidationException e) {
      throw new IllegalArgumentException(
          "Two columns have the same path once dots join its parts; rename one. " + e.getMessage(),
          e);
    }
    Declared keys = new Declared(schema, stored);
    keys.addAll(userProperties());
    schema = KeyProperties.withRequired(schema, keys.requiredColumns());
    Declared declared = new Declared(schema, stored);
    Map<String, String> unrelated = declared.addAll(userProperties());
    String unenforced = unrelated.remove(UNENFORCED_KEY);
    if (unenforced != null) {
      PropertyColumns named = new PropertyColumns(schema, stored);
      stored.put(UNENFORCED_KEY, PrimaryKey.format(named.plain(Property.PRIMARY_KEY, unenforced)));
    }
    PartitionSpec spec =
        Partitioning.parse(transforms.toArray(Transform[]::new), schema, declared, stored);
    String indexes = Objects.requireNonNullElse(unrelated.remove(INLINE_INDEXES), "");
    stored.putAll(IndexChanges.properties(IndexClause.parseAll(indexes), schema, stored));
    GeneratedColumns.define(generated, schema, unrelated, stored);
    unrelated.keySet().forEach(PropertyChanges::requireSettable);
    stored.putAll(unrelated);
    stored.putAll(declared.settings());
    KeyProperties.check(schema, stored);
    PropertyUtil.validateCommitProperties(stored);
    Layout layout = declared.layout();
    Orientations.check(schema, layout, stored);
    return new TableDefinition(schema, spec, layout, stored);
  }

  /** How the keys and partitioning given here differ from a table's; null if they do not. */
  public @Nullable String layoutConflict(TableVersion table) {
    Declared declared = new Declared(table.schema(), table.metadata().properties());
    declared.addAll(userProperties());
    PartitionSpec spec =
        Partitioning.parse(
            transforms.toArray(Transform[]::new), table.schema(), declared, new HashMap<>());
    if (spec.isPartitioned() && !sources(spec).equals(sources(table.metadata().spec()))) {
      return "its partitioning is " + Partitioning.partitions(table) + ", not " + transforms;
    }
    Map<Property, String> actual =
        declared.values().isEmpty() ? Map.of() : PropertyText.known(table);
    for (Map.Entry<Property, String> given : declared.values().entrySet()) {
      String value = actual.getOrDefault(given.getKey(), "");
      boolean isKey =
          given.getKey() == Property.PRIMARY_KEY || given.getKey() == Property.SEQUENCE_COLUMN;
      if ((given.getKey().isLayout() || isKey) && !value.equals(given.getValue())) {
        return "its %s is '%s', not '%s'".formatted(given.getKey(), value, given.getValue());
      }
    }
    return null;
  }

  /** The table with the settings named here, such as a codec, for the length of one write. */
  public TableVersion overrideSettings(TableVersion table) {
    Declared declared = new Declared(table.schema(), table.metadata().properties());
    declared.addAll(userProperties());
    if (declared.values().isEmpty()) {
      return table;
    }
    Map<String, String> stored = new HashMap<>(table.metadata().properties());
    stored.putAll(declared.settings());
    KeyProperties.check(table.schema(), stored);
    Orientations.check(table.schema(), table.layout(), stored);
    return table.withSettings(declared.settings());
  }

  private Map<String, String> userProperties() {
    Map<String, String> given = new HashMap<>(properties);
    // Spark passes each of OPTIONS twice, with and without the prefix.
    given
        .keySet()
        .removeIf(name -> PLACEMENT.contains(name) || name.startsWith(TableCatalog.OPTION_PREFIX));
    return given;
  }

  private static List<String> sources(PartitionSpec spec) {
    return spec.fields().stream().map(field -> field.transform() + " " + field.sourceId()).toList();
  }
}
