package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.index.IndexRequest;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the parts that all spellings of an index share: terms, INCLUDE and OPTIONS. */
public final class IndexParts {
  private IndexParts() {}

  /** A term, with ASC or DESC at its end or not. A column may itself be called "desc". */
  public static IndexRequest.OrderedTerm term(SqlTokens term) {
    String whole = term.text();
    while (!term.atEnd()) {
      boolean isField = term.sees(".");
      term.skip();
      String rest = term.text();
      if (!isField && (rest.equalsIgnoreCase("ASC") || rest.equalsIgnoreCase("DESC"))) {
        return new IndexRequest.OrderedTerm(
            whole.substring(0, whole.length() - rest.length()).strip(),
            rest.equalsIgnoreCase("DESC"));
      }
    }
    return new IndexRequest.OrderedTerm(whole, false);
  }

  /** The columns of the INCLUDE clause, if one comes next. */
  public static List<String> include(SqlTokens statement) {
    return statement.accept("INCLUDE")
        ? statement.list().stream().map(SqlTokens::text).filter(text -> !text.isEmpty()).toList()
        : List.of();
  }

  /** Those of the OPTIONS clause, if one comes next. */
  public static Map<String, String> options(String index, SqlTokens statement) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlTokens option : statement.accept("OPTIONS") ? statement.list() : List.<SqlTokens>of()) {
      String key = option.seesName() ? option.name() : unquoted(first(option));
      option.accept("=");
      if (options.put(key, unquoted(option.text())) != null) {
        throw new IllegalArgumentException(
            "index %s: %s is given twice; leave one out".formatted(index, key));
      }
    }
    return options;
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
