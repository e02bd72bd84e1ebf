package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.table.TableSettings;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.spark.network.util.JavaUtils;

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
  private final PropertyColumns columns;

  /** Each value is in its one canonical form, which prints as a user would type it. */
  private final Map<Property, String> values = new EnumMap<>(Property.class);

  Declared(Schema schema, Map<String, String> fieldProperties) {
    this.schema = schema;
    this.columns = new PropertyColumns(schema, fieldProperties);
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
      case DISTRIBUTION_KEY -> PropertyText.columns(schema, columns.distributionKey(text));
      case CLUSTERING_KEY -> PropertyText.sortColumns(schema, columns.clusteringKey(text));
      case SEGMENT_KEY -> PropertyText.columns(schema, columns.segmentKey(text));
      case BITMAP_COLUMNS, DICTIONARY_ENCODING_COLUMNS ->
          PropertyText.modes(schema, columns.modes(property, text));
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
      case PRIMARY_KEY -> PropertyText.columns(schema, columns.hashed(property, text));
      case SEQUENCE_COLUMN -> PropertyText.columns(schema, columns.sequenceColumn(text));
      case ON_CONFLICT -> KeyProperties.onConflict(word);
      case TOMBSTONE_RETENTION -> KeyProperties.text(KeyProperties.retention(word));
    };
  }

  Layout layout() {
    String primaryKey = values.getOrDefault(Property.PRIMARY_KEY, "");
    List<Term.Column> distribution =
        columns.distributionKey(values.getOrDefault(Property.DISTRIBUTION_KEY, primaryKey));
    for (Term.Column column : distribution) {
      if (!primaryKey.isEmpty()
          && !columns.hashed(Property.PRIMARY_KEY, primaryKey).contains(column)) {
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
        columns.clusteringKey(values.getOrDefault(Property.CLUSTERING_KEY, primaryKey)),
        segment == null ? defaultSegmentKey(schema, orientation) : columns.segmentKey(segment),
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
          TableSettings.formatModes(columns.modes(property, value));
      case PRIMARY_KEY, SEQUENCE_COLUMN -> PrimaryKey.format(columns.plain(property, value));
      case TOMBSTONE_RETENTION -> Long.toString(KeyProperties.retention(value).toSeconds());
      default -> value;
    };
  }

  /** The columns that a primary key makes NOT NULL. */
  List<Term.Column> requiredColumns() {
    return Stream.of(Property.PRIMARY_KEY, Property.SEQUENCE_COLUMN)
        .flatMap(property -> columns.plain(property, values.getOrDefault(property, "")).stream())
        .toList();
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
