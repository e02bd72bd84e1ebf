package dev.winnow.spark.ddl;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Identifier;

/** Names and strings as SQL must spell them. */
public final class SqlText {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_]\\w*");

  private SqlText() {}

  public static String name(String name) {
    return PLAIN.matcher(name).matches() ? name : "`" + name.replace("`", "``") + "`";
  }

  public static String tableName(String catalog, Identifier table) {
    return Stream.of(List.of(catalog), List.of(table.namespace()), List.of(table.name()))
        .flatMap(List::stream)
        .map(SqlText::name)
        .collect(Collectors.joining("."));
  }

  public static String string(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }
}
