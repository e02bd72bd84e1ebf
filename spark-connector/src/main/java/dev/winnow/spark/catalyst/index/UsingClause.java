package dev.winnow.spark.catalyst.index;

import dev.winnow.spark.catalyst.parser.SqlTokens;
import dev.winnow.spark.index.IndexRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads what follows the table in CREATE INDEX: the kind, the terms and the options. */
final class UsingClause {
  private UsingClause() {}

  static IndexRequest parse(String name, SqlTokens statement) {
    if (!statement.accept("USING")) {
      throw statement.expected("USING and a kind of index, such as bloom_filter,");
    }
    String kind = statement.name();
    List<String> terms = new ArrayList<>();
    boolean isOrdered = false;
    for (SqlTokens term : statement.list()) {
      String whole = term.text();
      if (!term.atEnd()) {
        term.skip();
      }
      term.until("ASC", "DESC");
      boolean hasOrder =
          term.text().equalsIgnoreCase("ASC") || term.text().equalsIgnoreCase("DESC");
      isOrdered |= term.text().equalsIgnoreCase("DESC");
      String text =
          hasOrder ? whole.substring(0, whole.length() - term.text().length()).strip() : whole;
      terms.add(text);
    }
    if (statement.accept("INCLUDE")) {
      statement.list();
      isOrdered = true;
    }
    if (isOrdered && !kind.equalsIgnoreCase("sorted")) {
      throw new IllegalArgumentException(
          "index %s: %s keeps no order and no columns; leave out DESC and INCLUDE"
              .formatted(name, kind));
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlTokens option : statement.accept("OPTIONS") ? statement.list() : List.<SqlTokens>of()) {
      String key = option.seesName() ? option.name() : unquoted(first(option));
      option.accept("=");
      if (options.put(key, unquoted(option.text())) != null) {
        throw new IllegalArgumentException(
            "index %s: %s is given twice; leave one out".formatted(name, key));
      }
    }
    statement.expectEnd();
    return new IndexRequest(name, kind, List.of(), options, terms);
  }

  private static String first(SqlTokens tokens) {
    if (tokens.atEnd()) {
      throw tokens.expected("an option");
    }
    String whole = tokens.text();
    tokens.skip();
    return whole.substring(0, whole.length() - tokens.text().length()).strip();
  }

  /** No name or value of an option holds a quote or an escape. */
  private static String unquoted(String text) {
    return text.replaceFirst("^(['\"])(.*)\\1$", "$2");
  }
}
