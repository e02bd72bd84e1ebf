package dev.winnow.format.index;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A term as a table's properties keep it: by field ids, so that it follows renames.
 *
 * @param sql null for a plain column, else an expression that names each input {@code `#<id>`}
 * @param settings what the expression's values depend on besides its inputs, as the engine names it
 */
public record StoredTerm(
    List<Integer> fieldIds, @Nullable String sql, Map<String, String> settings) {
  public static StoredTerm column(int fieldId) {
    return new StoredTerm(List.of(fieldId), null, Map.of());
  }

  boolean isIn(Schema schema) {
    return fieldIds.stream().allMatch(id -> schema.findField(id) != null);
  }
}
