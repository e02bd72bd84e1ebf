package dev.winnow.spark.ddl;

import dev.winnow.format.filter.Term;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A list of columns in a property, as people type it. */
final class ColumnList {
  private static final Pattern SUFFIXED =
      Pattern.compile("(.*[^\\s:])[\\s:]+(\\w+)", Pattern.DOTALL);
  private static final Pattern PART =
      Pattern.compile("\\s*(?:`((?:[^`]|``)*+)`|\"([^\"]*)\"|([^.`]+?))\\s*(\\.|$)");

  /** A column, and the word after it in lower case; empty if there is none. */
  record Item(Term.Column column, String suffix) {}

  private ColumnList() {}

  static List<Item> parse(Property property, String text, Schema schema, String... suffixes) {
    List<Item> items = new ArrayList<>();
    Set<Integer> seen = new HashSet<>();
    for (String entry : split(property, text)) {
      Item item = item(property, entry, schema, List.of(suffixes));
      if (!seen.add(item.column().fieldId())) {
        throw property.mistake("column \"%s\" is listed twice; list it once", item.column().name());
      }
      items.add(item);
    }
    return items;
  }

  /** The column whose path, joined by dots, is the name in some letter case. */
  static Term.Column require(String owner, String name, Schema schema) {
    Term.Column column = find(owner, name, schema);
    if (column == null) {
      String meant = Spelling.nearest(name, schema.idToName().values());
      throw new IllegalArgumentException(
          "%s: the table has no column \"%s\"; %s"
              .formatted(
                  owner,
                  name,
                  meant != null
                      ? "did you mean \"" + meant + "\"?"
                      : "its columns are "
                          + schema.columns().stream()
                              .limit(50)
                              .map(Types.NestedField::name)
                              .collect(Collectors.joining(", "))));
    }
    return column;
  }

  private static Term.@Nullable Column find(String owner, String name, Schema schema) {
    Types.NestedField exact = name.isEmpty() ? null : schema.findField(name);
    if (exact != null) {
      return Term.Column.of(schema, exact.fieldId());
    }
    List<Integer> matches =
        schema.idToName().entrySet().stream()
            .filter(field -> field.getValue().equalsIgnoreCase(name))
            .map(Map.Entry::getKey)
            .toList();
    if (matches.size() > 1) {
      throw new IllegalArgumentException(
          owner + ": \"" + name + "\" matches several columns; type it in the exact letter case");
    }
    return matches.isEmpty() ? null : Term.Column.of(schema, matches.get(0));
  }

  private static Item item(Property property, String entry, Schema schema, List<String> suffixes) {
    String owner = property.toString();
    Matcher suffixed = SUFFIXED.matcher(entry);
    if (find(owner, unquote(entry), schema) != null || !suffixed.matches()) {
      return new Item(require(owner, unquote(entry), schema), "");
    }
    String suffix = suffixed.group(2).toLowerCase(Locale.ROOT);
    String name = unquote(suffixed.group(1));
    if (suffixes.contains(suffix)) {
      return new Item(require(owner, name, schema), suffix);
    }
    if (find(owner, name, schema) == null) {
      return new Item(require(owner, unquote(entry), schema), "");
    }
    throw property.mistake(
        "\"%s\" cannot follow column \"%s\"; separate columns with commas%s",
        suffixed.group(2),
        name,
        suffixes.isEmpty() ? "" : ", and end one only with :" + String.join(" or :", suffixes));
  }

  /** Iceberg's name for a path: its parts joined by dots, which is unique within a schema. */
  private static String unquote(String path) {
    List<String> parts = new ArrayList<>();
    Matcher part = PART.matcher(path);
    for (int at = 0; at < path.length(); at = part.end()) {
      if (!part.region(at, path.length()).lookingAt()) {
        return path;
      }
      parts.add(
          part.group(1) != null
              ? part.group(1).replace("``", "`")
              : part.group(2) != null ? part.group(2) : part.group(3));
    }
    return String.join(".", parts);
  }

  private static List<String> split(Property property, String text) {
    List<String> entries = new ArrayList<>();
    boolean quoted = false;
    int start = 0;
    for (int at = 0; at <= text.length(); at++) {
      if (at == text.length() || (text.charAt(at) == ',' && !quoted)) {
        entries.add(text.substring(start, at).strip());
        start = at + 1;
      } else if (text.charAt(at) == '`') {
        quoted = !quoted;
      }
    }
    if (quoted) {
      throw property.mistake("a backquote in '%s' is never closed", text);
    }
    entries.removeIf(String::isEmpty);
    return entries;
  }
}
