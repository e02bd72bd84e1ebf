package dev.winnow.api;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row, or the value of a struct. Values have the types that Spark's rows give with {@code
 * java.time}, such as {@code Short}, {@code BigDecimal}, {@code Instant} and {@code byte[]}. An
 * array is a {@code List}, a map a {@code Map} and a struct a {@code Row}; none can be changed.
 */
public final class Row {
  private final RowShape shape;
  private final @Nullable Object[] values;

  Row(RowShape shape, @Nullable Object[] values) {
    this.shape = shape;
    this.values = values;
  }

  /** The names of the columns, in their order. */
  public List<String> columns() {
    return shape.names();
  }

  /** The value of a column, which is named in any letter case. */
  public @Nullable Object get(String column) {
    return values[shape.indexOf(column)];
  }

  /** The value of a column as a class that it has, such as {@code Long.class} for BIGINT. */
  public <T> @Nullable T get(String column, Class<T> type) {
    Object value = get(column);
    if (value != null && !type.isInstance(value)) {
      throw new IllegalArgumentException(
          "Column \"%s\" holds a %s; ask for that class instead of %s"
              .formatted(column, value.getClass().getTypeName(), type.getTypeName()));
    }
    return type.cast(value);
  }

  /** A new map of all values by column, in the columns' order. */
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      map.put(columns().get(i), values[i]);
    }
    return map;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row
        && columns().equals(row.columns())
        && Arrays.deepEquals(values, row.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }

  @Override
  public String toString() {
    Map<String, @Nullable Object> shown = toMap();
    shown.replaceAll(
        (name, value) -> value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
    return shown.toString();
  }
}
