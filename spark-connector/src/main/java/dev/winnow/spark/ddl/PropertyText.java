package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.table.TableDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;

/** A stored table's properties under the names, and in the form, that users type. */
public final class PropertyText {
  /** Starts the names of stored properties that only Winnow may set. */
  static final String RESERVED_PREFIX = "winnow.";

  static final Map<Property, String> STORED_NAMES =
      Map.of(
          Property.BITMAP_COLUMNS,
          TableSettings.BITMAP_COLUMNS,
          Property.DICTIONARY_ENCODING_COLUMNS,
          TableSettings.DICTIONARY_COLUMNS,
          Property.TARGET_FILE_SIZE,
          TableSettings.TARGET_FILE_SIZE,
          Property.COMPRESSION,
          TableSettings.COMPRESSION,
          Property.AUTO_COMPACT,
          TableSettings.AUTO_COMPACT,
          Property.PRIMARY_KEY,
          PrimaryKey.COLUMNS,
          Property.SEQUENCE_COLUMN,
          PrimaryKey.SEQUENCE,
          Property.ON_CONFLICT,
          PrimaryKey.ON_CONFLICT,
          Property.TOMBSTONE_RETENTION,
          PrimaryKey.TOMBSTONE_RETENTION);

  private PropertyText() {}

  /** Every known property with its value or default, and the user's unrelated ones. */
  public static Map<String, String> effective(TableVersion table) {
    Map<String, String> shown = unrelated(table);
    known(table).forEach((property, value) -> shown.put(property.toString(), value));
    return shown;
  }

  /** The fewest properties that declare the same table again. */
  public static Map<String, String> declared(TableVersion table) {
    Map<String, String> shown = unrelated(table);
    known(table)
        .forEach(
            (property, value) -> {
              if (!isDefault(table, property, value)) {
                shown.put(property.toString(), value);
              }
            });
    return shown;
  }

  /** Every known property that applies to the table, with its value or default. */
  public static Map<Property, String> known(TableVersion table) {
    Schema schema = table.schema();
    Layout layout = table.layout();
    TableSettings settings = table.settings();
    Map<Property, String> values = keys(schema, layout);
    values.put(Property.INDEX_GRANULARITY, Integer.toString(layout.granularity()));
    values.put(Property.BITMAP_COLUMNS, modes(schema, settings.bitmaps()));
    values.put(Property.DICTIONARY_ENCODING_COLUMNS, modes(schema, settings.dictionaries()));
    values.put(Property.ORIENTATION, layout.orientation().toString());
    values.put(Property.TARGET_FILE_SIZE, Long.toString(settings.targetFileSize()));
    values.put(Property.COMPRESSION, settings.compression());
    values.put(Property.AUTO_COMPACT, Boolean.toString(settings.autoCompact()));
    PrimaryKey key = table.primaryKey();
    if (key != null) {
      values.put(Property.PRIMARY_KEY, columns(schema, key.columns()));
      values.put(Property.ON_CONFLICT, key.onConflict().toString());
      Term.Column sequence = key.sequence();
      if (sequence != null) {
        values.put(Property.SEQUENCE_COLUMN, columns(schema, List.of(sequence)));
        values.put(Property.TOMBSTONE_RETENTION, KeyProperties.text(key.tombstoneRetention()));
      }
    }
    return values;
  }

  /** The properties that declare a layout's keys. */
  public static Map<Property, String> keys(Schema schema, Layout layout) {
    Map<Property, String> values = new EnumMap<>(Property.class);
    values.put(Property.DISTRIBUTION_KEY, columns(schema, layout.distributionKey()));
    if (!layout.distributionKey().isEmpty()) {
      values.put(Property.BUCKET_COUNT, Integer.toString(layout.bucketCount()));
    }
    values.put(Property.CLUSTERING_KEY, sortColumns(schema, layout.clusteringKey()));
    values.put(Property.SEGMENT_KEY, columns(schema, layout.segmentKey()));
    return values;
  }

  private static boolean isDefault(TableVersion table, Property property, String value) {
    return switch (property) {
      case DISTRIBUTION_KEY, CLUSTERING_KEY -> value.isEmpty() && table.primaryKey() == null;
      case BUCKET_COUNT -> false;
      case SEGMENT_KEY ->
          value.isEmpty()
              && Declared.defaultSegmentKey(table.schema(), table.layout().orientation()).isEmpty();
      case INDEX_GRANULARITY -> table.layout().granularity() == Layout.DEFAULT_GRANULARITY;
      case ORIENTATION -> table.layout().orientation() == Orientation.COLUMN;
      default -> !table.metadata().properties().containsKey(STORED_NAMES.get(property));
    };
  }

  private static Map<String, String> unrelated(TableVersion table) {
    Map<String, String> shown = new TreeMap<>(table.metadata().properties());
    shown
        .entrySet()
        .removeIf(
            property ->
                property.getKey().startsWith(RESERVED_PREFIX)
                    || STORED_NAMES.containsValue(property.getKey())
                    || TableDefinition.isDefault(property.getKey(), property.getValue()));
    return shown;
  }

  static String columns(Schema schema, List<Term.Column> columns) {
    return columns.stream()
        .map(column -> SqlText.column(schema, column.fieldId()))
        .collect(Collectors.joining(","));
  }

  static String sortColumns(Schema schema, List<SortColumn> key) {
    return key.stream()
        .map(
            sort ->
                SqlText.column(schema, sort.column().fieldId())
                    + (sort.descending() ? ":desc" : ""))
        .collect(Collectors.joining(","));
  }

  static String modes(Schema schema, Map<Integer, TableSettings.Mode> modes) {
    return new TreeMap<>(modes)
        .entrySet().stream()
            .map(
                mode ->
                    SqlText.column(schema, mode.getKey())
                        + (mode.getValue() == TableSettings.Mode.ON
                            ? ""
                            : ":" + mode.getValue().name().toLowerCase(Locale.ROOT)))
            .collect(Collectors.joining(","));
  }
}
