package dev.winnow.spark.ddl;

import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.layout.Layout;
import dev.winnow.format.layout.Orientation;
import dev.winnow.format.layout.SortColumn;
import dev.winnow.format.parquet.Codec;
import dev.winnow.format.table.TableSettings;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;

/** The property orientation, and what the rest of a table must be like for it. */
final class Orientations {
  private static final String REMEDY = "or set orientation to 'row,column'";

  private Orientations() {}

  /** Takes the forms in any order and letter case. */
  static Orientation parse(String text) {
    String forms =
        Arrays.stream(text.toLowerCase(Locale.ROOT).split(",", -1))
            .map(String::strip)
            .filter(form -> !form.isEmpty())
            .distinct()
            .sorted(Comparator.reverseOrder())
            .collect(Collectors.joining(","));
    Orientation orientation = Orientation.named(forms);
    if (orientation == null) {
      throw Property.ORIENTATION.mistake(
          "'%s' is not a choice; use 'column', 'row' or 'row,column'", text);
    }
    return orientation;
  }

  /** Refuses a layout and stored properties that the layout's orientation cannot serve. */
  static void check(Schema schema, Layout layout, Map<String, String> stored) {
    if (layout.orientation() == Orientation.COLUMN) {
      return;
    }
    PrimaryKey key = PrimaryKey.of(schema, stored);
    if (key == null) {
      throw Property.ORIENTATION.mistake(
          "'%s' needs a primary key; declare one with primary_key, or use 'column'",
          layout.orientation());
    }
    if (layout.orientation() == Orientation.ROW) {
      checkOrder(schema, layout, key);
      checkSettings(schema, stored);
    }
  }

  private static void checkOrder(Schema schema, Layout layout, PrimaryKey key) {
    if (!layout.segmentKey().isEmpty()) {
      throw Property.SEGMENT_KEY.mistake(
          "row storage cuts files by the primary key, not by \"%s\"; leave segment_key out or empty, %s",
          PropertyText.columns(schema, layout.segmentKey()), REMEDY);
    }
    if (!layout
        .clusteringKey()
        .equals(key.columns().stream().map(column -> new SortColumn(column, false)).toList())) {
      throw Property.CLUSTERING_KEY.mistake(
          "row storage keeps rows in the order of the primary key (%s), not of \"%s\"; leave clustering_key out, %s",
          PropertyText.columns(schema, key.columns()),
          PropertyText.sortColumns(schema, layout.clusteringKey()),
          REMEDY);
    }
  }

  private static void checkSettings(Schema schema, Map<String, String> stored) {
    TableSettings settings = TableSettings.of(schema, stored);
    if (stored.containsKey(TableSettings.BITMAP_COLUMNS)) {
      requireOff(Property.BITMAP_COLUMNS, schema, settings.bitmaps());
    }
    if (stored.containsKey(TableSettings.DICTIONARY_COLUMNS)) {
      requireOff(Property.DICTIONARY_ENCODING_COLUMNS, schema, settings.dictionaries());
    }
    if (Codec.named(settings.compression()) == Codec.LZ4_RAW) {
      throw Property.COMPRESSION.mistake(
          "row storage is Avro, which has no LZ4; use zstd, snappy, gzip or none");
    }
  }

  private static void requireOff(
      Property property, Schema schema, Map<Integer, TableSettings.Mode> modes) {
    new TreeMap<>(modes)
        .forEach(
            (id, mode) -> {
              if (mode != TableSettings.Mode.OFF) {
                throw property.mistake(
                    "row storage cannot have it on column \"%s\"; leave %s out, %s",
                    schema.findColumnName(id), property, REMEDY);
              }
            });
  }
}
