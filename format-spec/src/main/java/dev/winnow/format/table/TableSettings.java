package dev.winnow.format.table;

import dev.winnow.format.layout.Orientation;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * The choices that only guide a writer: a reader learns from each file what it holds.
 *
 * @param bitmaps by field id; off for a field that is not here
 * @param dictionaries likewise
 * @param compression a Parquet codec's name, in lower case
 */
public record TableSettings(
    Map<Integer, Mode> bitmaps,
    Map<Integer, Mode> dictionaries,
    long targetFileSize,
    String compression,
    boolean autoCompact)
    implements Serializable {
  public static final String BITMAP_COLUMNS = "winnow.bitmap-columns";
  public static final String DICTIONARY_COLUMNS = "winnow.dictionary-columns";
  public static final String TARGET_FILE_SIZE = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
  public static final String COMPRESSION = TableProperties.PARQUET_COMPRESSION;

  public static final String AUTO_COMPACT = "winnow.auto-compact";
  private static final long DEFAULT_TARGET_FILE_SIZE = 64L << 20;
  public static final String DEFAULT_COMPRESSION = "zstd";

  /** Whether a structure is built for a column: always, never, or in each file where it pays. */
  public enum Mode {
    ON,
    OFF,
    AUTO
  }

  /** The settings that a table's properties give, with defaults for the rest. */
  public static TableSettings of(Schema schema, Map<String, String> properties) {
    String bitmaps = properties.get(BITMAP_COLUMNS);
    String dictionaries = properties.get(DICTIONARY_COLUMNS);
    String size = properties.get(TARGET_FILE_SIZE);
    return new TableSettings(
        bitmaps != null
            ? parseModes(bitmaps, schema)
            : automatic(
                schema,
                field ->
                    field.type().typeId() == Type.TypeID.STRING
                        && schema.accessorForField(field.fieldId()) != null),
        dictionaries != null
            ? parseModes(dictionaries, schema)
            : automatic(schema, field -> field.type().isPrimitiveType()),
        size != null ? Long.parseLong(size) : DEFAULT_TARGET_FILE_SIZE,
        properties.getOrDefault(COMPRESSION, DEFAULT_COMPRESSION).toLowerCase(Locale.ROOT),
        isAutoCompact(properties));
  }

  static boolean isAutoCompact(Map<String, String> properties) {
    return Boolean.parseBoolean(properties.getOrDefault(AUTO_COMPACT, "true"));
  }

  /** Row storage has neither bitmaps nor dictionaries. */
  TableSettings under(Orientation orientation) {
    return orientation == Orientation.ROW
        ? new TableSettings(Map.of(), Map.of(), targetFileSize, compression, autoCompact)
        : this;
  }

  public Mode bitmap(int fieldId) {
    return bitmaps.getOrDefault(fieldId, Mode.OFF);
  }

  public Mode dictionary(int fieldId) {
    return dictionaries.getOrDefault(fieldId, Mode.OFF);
  }

  /** The value of a property that lists modes, such as {@code 3:on,5:auto}. */
  public static String formatModes(Map<Integer, Mode> modes) {
    return new TreeMap<>(modes)
        .entrySet().stream()
            .map(mode -> mode.getKey() + ":" + mode.getValue().name().toLowerCase(Locale.ROOT))
            .collect(Collectors.joining(","));
  }

  private static Map<Integer, Mode> parseModes(String property, Schema schema) {
    return Arrays.stream(property.split(",", -1))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> entry.split(":", 2))
        .filter(entry -> schema.findField(Integer.parseInt(entry[0])) != null)
        .collect(
            Collectors.toUnmodifiableMap(
                entry -> Integer.valueOf(entry[0]),
                entry -> Mode.valueOf(entry[1].toUpperCase(Locale.ROOT))));
  }

  private static Map<Integer, Mode> automatic(Schema schema, Predicate<Types.NestedField> applies) {
    return TypeUtil.indexById(schema.asStruct()).values().stream()
        .filter(applies)
        .collect(Collectors.toUnmodifiableMap(Types.NestedField::fieldId, field -> Mode.AUTO));
  }
}
