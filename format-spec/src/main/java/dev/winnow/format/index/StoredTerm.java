package dev.winnow.format.index;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A term as a table's properties keep it: by field ids, so that it follows renames.
 *
 * @param sql null for a plain column, else an expression that names each input {@code `#<id>`}
 * @param settings what the expression's values depend on besides its inputs, as the engine names it
 * @param descending whether a sorted index has the greatest values first
 */
public record StoredTerm(
    List<Integer> fieldIds,
    @Nullable String sql,
    Map<String, String> settings,
    boolean descending) {
  private static final Pattern FIELD = Pattern.compile("`#(\\d{1,9})`");

  public static StoredTerm column(int fieldId) {
    return new StoredTerm(List.of(fieldId), null, Map.of(), false);
  }

  public StoredTerm reversed() {
    return new StoredTerm(fieldIds, sql, settings, !descending);
  }

  /** The term with its columns' present names, each as the function quotes it. */
  public String sql(IntFunction<String> nameOfField) {
    return sql == null
        ? nameOfField.apply(fieldIds.get(0))
        : FIELD
            .matcher(sql)
            .replaceAll(
                field -> {
                  int id = Integer.parseInt(field.group(1));
                  return Matcher.quoteReplacement(
                      fieldIds.contains(id) ? nameOfField.apply(id) : field.group());
                });
  }

  /** What stands for a field in an expression's text. */
  public static String placeholder(int fieldId) {
    return "`#" + fieldId + "`";
  }

  boolean isIn(Schema schema) {
    return fieldIds.stream().allMatch(id -> schema.findField(id) != null);
  }
}
