package dev.winnow.spark.catalyst.index;

import dev.winnow.spark.catalyst.parser.IndexParts;
import dev.winnow.spark.catalyst.parser.SqlTokens;
import dev.winnow.spark.index.IndexRequest;
import java.util.List;
import java.util.Map;

/** Reads what follows the table in CREATE INDEX: the kind, the terms and the options. */
final class UsingClause {
  private UsingClause() {}

  static IndexRequest parse(String name, SqlTokens statement) {
    if (!statement.accept("USING")) {
      throw statement.expected("USING and a kind of index, such as bloom_filter,");
    }
    String kind = statement.name();
    List<IndexRequest.OrderedTerm> terms = statement.list().stream().map(IndexParts::term).toList();
    List<String> include = IndexParts.include(statement);
    Map<String, String> options = IndexParts.options(name, statement);
    statement.expectEnd();
    return new IndexRequest(name, kind, List.of(), options, terms, include);
  }
}
