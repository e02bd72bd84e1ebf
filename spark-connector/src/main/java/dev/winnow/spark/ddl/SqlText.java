package dev.winnow.spark.ddl;

import dev.winnow.spark.types.FieldPath;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.spark.sql.connector.catalog.Identifier;

/** Names and strings as SQL must spell them. */
public final class SqlText {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_]\\w*");

  /** Words that are a value or start a construct of their own, where a column could stand. */
  private static final Pattern LEADING_WORD =
      Pattern.compile(
          "(?i)null|true|false|not|case|when|distinct|all|interval|select|from|table|values|with");

  private SqlText() {}

  public static String name(String name) {
    return PLAIN.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`";
  }

  public static String path(List<String> parts) {
    return parts.stream().map(SqlText::name).collect(Collectors.joining("."));
  }

  /** A column, or a field at any depth. */
  public static String column(Schema schema, int fieldId) {
    return FieldPath.ids(schema, fieldId).stream()
        .map(id -> schema.findField(id).name())
        .map(name -> LEADING_WORD.matcher(name).matches() ? "`" + name + "`" : name(name))
        .collect(Collectors.joining("."));
  }

  public static String tableName(String catalog, Identifier table) {
    return path(
        Stream.of(List.of(catalog), List.of(table.namespace()), List.of(table.name()))
            .flatMap(List::stream)
            .toList());
  }

  public static String string(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }
}
