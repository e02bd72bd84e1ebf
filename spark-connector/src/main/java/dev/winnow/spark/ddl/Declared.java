package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.table.TableSettings;
import dev.winnow.spark.types.SparkTypes;
import dev.winnow.spark.vector.SparkValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/**
 * The known properties of one statement or write, each checked against a schema. Two spellings of
 * one property must agree.
 */
final class Declared {
  private static final int MAX_BUCKETS = 65_536;
  private static final int MAX_GRANULARITY = 1 << 20;
  private static final Pattern QUOTED_OR_SPACE = Pattern.compile("(`[^`]*+`)|\\p{Zs}");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  private final Schema schema;
  private final Map<String, String> fieldProperties;

  /** Each value is in its one canonical form, which prints as a user would type it. */
  private final Map<Property, String> values = new EnumMap<>(Property.class);

  Declared(Schema schema, Map<String, String> fieldProperties) {
    this.schema = schema;
    this.fieldProperties = fieldProperties;
  }

  Map<Property, String> values() {
    return values;
  }

  /** Takes the known properties, and returns the others. */
  Map<String, String> addAll(Map<String, String> properties) {
    Map<String, String> unrelated = new HashMap<>();
    new TreeMap<>(properties)
        .forEach(
            (name, value) -> {
              Property property = Property.named(name);
              if (property == null) {
                unrelated.put(name, value);
              } else {
                add(property, value);
              }
            });
    return unrelated;
  }

  void add(Property property, String text) {
    String value = canonical(property, withPlainSpaces(text).strip());
    String earlier = values.put(property, value);
    if (earlier != null && !earlier.equals(value)) {
      throw property.mistake(
          "it is given twice, as '%s' and as '%s'; keep one of them", earlier, value);
    }
  }

  /** Text from a web page has no-break spaces, which SQL too takes for spaces outside quotes. */
  private static String withPlainSpaces(String text) {
    return QUOTED_OR_SPACE.matcher(text).replaceAll(match -> match.group(1) == null ? " " : "$1");
  }

  private String canonical(Property property, String text) {
    String word = text.toLowerCase(Locale.ROOT);
    return switch (property) {
      case DISTRIBUTION_KEY -> PropertyText.columns(schema, distributionKey(text));
      case CLUSTERING_KEY -> PropertyText.sortColumns(schema, clusteringKey(text));
      case SEGMENT_KEY -> PropertyText.columns(schema, segmentKey(text));
      case BITMAP_COLUMNS, DICTIONARY_ENCODING_COLUMNS ->
          PropertyText.modes(schema, modes(property, text));
      case BUCKET_COUNT -> number(property, text, MAX_BUCKETS);
      case INDEX_GRANULARITY -> number(property, text, MAX_GRANULARITY);
      case TARGET_FILE_SIZE -> size(text);
      case COMPRESSION -> codec(word);
      case AUTO_COMPACT -> {
        if (!word.equals("true") && !word.equals("false")) {
          throw property.mistake("'%s' is neither true nor false", text);
        }
        yield word;
      }
      case ORIENTATION -> Orientations.parse(text).toString();
      case PRIMARY_KEY -> PropertyText.columns(schema, hashed(property, text));
      case SEQUENCE_COLUMN -> PropertyText.columns(schema, sequenceColumn(text));
      case ON_CONFLICT -> KeyProperties.onConflict(word);
      case TOMBSTONE_RETENTION -> KeyProperties.text(KeyProperties.retention(word));
    };
  }

  Layout layout() {
    String primaryKey = values.getOrDefault(Property.PRIMARY_KEY, "");
    List<Term.Column> distribution =
        distributionKey(values.getOrDefault(Property.DISTRIBUTION_KEY, primaryKey));
    for (Term.Column column : distribution) {
      if (!primaryKey.isEmpty() && !hashed(Property.PRIMARY_KEY, primaryKey).contains(column)) {
        throw Property.DISTRIBUTION_KEY.mistake(
            "column \"%s\" is not in the primary_key, so one key could lie in two buckets; choose among %s",
            column.name(), primaryKey);
      }
    }
    String buckets = values.get(Property.BUCKET_COUNT);
    if (buckets != null && distribution.isEmpty()) {
      throw Property.BUCKET_COUNT.mistake(
          "there is no distribution_key to spread rows by; name one, or leave bucket_count out");
    }
    String segment = values.get(Property.SEGMENT_KEY);
    String granularity = values.get(Property.INDEX_GRANULARITY);
    Orientation orientation =
        Orientations.parse(values.getOrDefault(Property.ORIENTATION, "column"));
    return new Layout(
        0,
        distribution,
        buckets == null ? Layout.DEFAULT_BUCKET_COUNT : Integer.parseInt(buckets),
        clusteringKey(values.getOrDefault(Property.CLUSTERING_KEY, primaryKey)),
        segment == null ? defaultSegmentKey(schema, orientation) : segmentKey(segment),
        granularity == null ? Layout.DEFAULT_GRANULARITY : Integer.parseInt(granularity),
        orientation);
  }

  /** The stored form of the properties that are not part of a layout. */
  Map<String, String> settings() {
    Map<String, String> stored = new HashMap<>();
    values.forEach(
        (property, value) -> {
          String name = PropertyText.STORED_NAMES.get(property);
          if (name != null) {
            stored.put(name, storedForm(property, value));
          }
        });
    return stored;
  }

  private String storedForm(Property property, String value) {
    return switch (property) {
      case BITMAP_COLUMNS, DICTIONARY_ENCODING_COLUMNS ->
          TableSettings.formatModes(modes(property, value));
      case PRIMARY_KEY, SEQUENCE_COLUMN -> PrimaryKey.format(columns(property, value));
      case TOMBSTONE_RETENTION -> Long.toString(KeyProperties.retention(value).toSeconds());
      default -> value;
    };
  }

  /** The columns that a primary key makes NOT NULL. */
  List<Term.Column> requiredColumns() {
    return Stream.of(Property.PRIMARY_KEY, Property.SEQUENCE_COLUMN)
        .flatMap(property -> columns(property, values.getOrDefault(property, "")).stream())
        .toList();
  }

  List<Term.Column> columns(Property property, String text) {
    return atomic(property, text).stream().map(ColumnList.Item::column).toList();
  }

  private List<Term.Column> sequenceColumn(String text) {
    List<Term.Column> columns = columns(Property.SEQUENCE_COLUMN, text);
    if (columns.size() > 1) {
      throw Property.SEQUENCE_COLUMN.mistake("'%s' lists several columns; name one", text);
    }
    for (Term.Column column : columns) {
      if (!SparkValues.isOrdered(sparkType(column))) {
        throw Property.SEQUENCE_COLUMN.mistake(
            "column \"%s\" is %s; use a number, a time, or a string of the collation UTF8_BINARY",
            column.name(), sparkType(column).sql());
      }
    }
    return columns;
  }

  static List<Term.Column> defaultSegmentKey(Schema schema, Orientation orientation) {
    if (orientation == Orientation.ROW) {
      return List.of();
    }
    return Stream.of(Type.TypeID.TIMESTAMP, Type.TypeID.DATE)
        .flatMap(
            type ->
                schema.columns().stream()
                    .filter(field -> field.isRequired() && field.type().typeId() == type))
        .limit(1)
        .map(Term.Column::new)
        .toList();
  }

  /** Columns whose values are equal exactly when their bytes are. */
  private List<Term.Column> hashed(Property property, String text) {
    List<Term.Column> key = new ArrayList<>();
    for (ColumnList.Item item : atomic(property, text)) {
      DataType type = sparkType(item.column());
      if (type instanceof FloatType || type instanceof DoubleType) {
        throw property.mistake(
            "column \"%s\" is %s; use an integer, string, date or decimal column",
            item.column().name(), type.sql());
      }
      if (type instanceof StringType string && !string.supportsBinaryEquality()) {
        throw property.mistake(
            "column \"%s\" is %s, under which equal strings differ in their bytes; use a column of the collation UTF8_BINARY",
            item.column().name(), type.sql());
      }
      key.add(item.column());
    }
    return key;
  }

  private List<Term.Column> distributionKey(String text) {
    List<Term.Column> key = hashed(Property.DISTRIBUTION_KEY, text);
    key.sort(
        Comparator.comparing((Term.Column column) -> column.name().toLowerCase(Locale.ROOT))
            .thenComparing(Term.Column::name));
    return key;
  }

  private List<SortColumn> clusteringKey(String text) {
    return atomic(Property.CLUSTERING_KEY, text, "asc", "desc").stream()
        .map(item -> new SortColumn(item.column(), item.suffix().equals("desc")))
        .toList();
  }

  private List<Term.Column> segmentKey(String text) {
    return columns(Property.SEGMENT_KEY, text);
  }

  private Map<Integer, TableSettings.Mode> modes(Property property, String text) {
    return atomic(property, text, "on", "off", "auto").stream()
        .collect(
            Collectors.toMap(
                item -> item.column().fieldId(),
                item ->
                    item.suffix().isEmpty()
                        ? TableSettings.Mode.ON
                        : TableSettings.Mode.valueOf(item.suffix().toUpperCase(Locale.ROOT))));
  }

  private List<ColumnList.Item> atomic(Property property, String text, String... suffixes) {
    List<ColumnList.Item> items = ColumnList.parse(property, text, schema, suffixes);
    for (ColumnList.Item item : items) {
      Term.Column column = item.column();
      if (!column.type().isPrimitiveType()) {
        throw property.mistake(
            "column \"%s\" is %s; use a column, or a field of a struct, that has an atomic type",
            column.name(), sparkType(column).sql());
      }
      if (property != Property.DICTIONARY_ENCODING_COLUMNS
          && schema.accessorForField(column.fieldId()) == null) {
        throw property.mistake(
            "\"%s\" lies inside an array or map; use a column that has one value in each row",
            column.name());
      }
    }
    return items;
  }

  private DataType sparkType(Term.Column column) {
    return SparkTypes.toSpark(column.field(), fieldProperties);
  }

  private static String number(Property property, String text, int max) {
    int value = NUMBER.matcher(text).matches() ? Integer.parseInt(text) : 0;
    if (value < 1 || value > max) {
      throw property.mistake("'%s' is not a whole number from 1 to %d", text, max);
    }
    return Integer.toString(value);
  }

  private static String size(String text) {
    long bytes;
    try {
      bytes = JavaUtils.byteStringAsBytes(text.replace(" ", "").replaceFirst("(?i)ib$", "b"));
    } catch (IllegalArgumentException e) {
      bytes = 0;
    }
    if (bytes < 1) {
      throw Property.TARGET_FILE_SIZE.mistake(
          "'%s' is not a size; give a whole number of bytes, or one with a unit, such as 64m",
          text);
    }
    return Long.toString(bytes);
  }

  private static String codec(String name) {
    String codec = name.equals("none") ? "uncompressed" : name;
    try {
      Codec.named(codec);
    } catch (IllegalArgumentException e) {
      throw Property.COMPRESSION.mistake("%s", String.valueOf(e.getMessage()));
    }
    return codec;
  }
}
