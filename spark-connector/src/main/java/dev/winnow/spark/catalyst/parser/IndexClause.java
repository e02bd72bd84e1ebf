package dev.winnow.spark.catalyst.parser;

import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.index.IndexRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The clause {@code INDEX name term TYPE kind[(arguments)] [INCLUDE (...)] [OPTIONS (...)]
 * [GRANULARITY g]}, read and written.
 */
public final class IndexClause {
  private static final String GRANULARITY = "granularity";

  private IndexClause() {}

  /** Clauses that commas separate. */
  public static List<IndexRequest> parseAll(String sql) {
    SqlTokens clauses = SqlTokens.of(sql);
    List<IndexRequest> requests = new ArrayList<>();
    while (clauses.accept("INDEX")) {
      requests.add(parse(clauses));
      if (!clauses.accept(",")) {
        break;
      }
    }
    clauses.expectEnd();
    return requests;
  }

  /** Reads what follows the word INDEX. */
  public static IndexRequest parse(SqlTokens clause) {
    String name = clause.name();
    List<IndexRequest.OrderedTerm> terms =
        terms(clause).stream().map(SqlTokens::of).map(IndexParts::term).toList();
    clause.expect("TYPE");
    String kind = clause.name();
    List<String> arguments = clause.sees("(") ? texts(clause.list()) : List.of();
    List<String> include = IndexParts.include(clause);
    Map<String, String> options = IndexParts.options(name, clause);
    if (clause.accept(GRANULARITY)) {
      options.put(GRANULARITY, clause.until(",").text());
    }
    return new IndexRequest(name, kind, arguments, options, terms, include);
  }

  private static List<String> terms(SqlTokens clause) {
    SqlTokens ahead = clause.copy();
    ahead.skip();
    if (clause.sees("(") && ahead.sees("TYPE")) {
      List<String> tuple = texts(clause.list());
      if (tuple.isEmpty()) {
        throw clause.expected("a column or an expression in the parentheses");
      }
      return tuple;
    }
    // A column or a field may itself be called "type".
    int start = clause.offset();
    do {
      if (clause.atEnd()) {
        throw clause.expected("a column or an expression, then TYPE and a kind of index,");
      }
      if (!clause.accept(".", "TYPE")) {
        clause.skip();
      }
    } while (!clause.sees("TYPE") || clause.sees("TYPE", "TYPE"));
    return List.of(SqlTokens.of(clause.sql().substring(start, clause.offset())).text());
  }

  public static String text(IndexRequest index) {
    String start =
        "INDEX %s (%s) TYPE %s"
            .formatted(SqlText.name(index.name()), index.termsText(), index.kind());
    if (index.isSorted()) {
      return start
          + (index.include().isEmpty()
              ? ""
              : " INCLUDE (" + String.join(", ", index.include()) + ")")
          + (index.options().isEmpty() ? "" : " OPTIONS (" + index.optionsText() + ")");
    }
    // No other kind stores more than one option besides its granularity.
    Map<String, String> options = new TreeMap<>(index.options());
    String granularity = options.remove(GRANULARITY);
    return start
        + (options.isEmpty() ? "" : "(" + String.join(", ", options.values()) + ")")
        + (granularity == null ? "" : " GRANULARITY " + granularity);
  }

  private static List<String> texts(List<SqlTokens> items) {
    return items.stream().map(SqlTokens::text).toList();
  }
}
