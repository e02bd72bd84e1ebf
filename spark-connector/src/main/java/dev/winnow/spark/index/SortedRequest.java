package dev.winnow.spark.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.spark.catalyst.index.StoredTerms;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/** Checks the statement of a sorted index against a table. */
final class SortedRequest {
  private SortedRequest() {}

  static IndexDefinition define(
      IndexRequest request, Schema schema, Map<String, String> properties) {
    if (!request.arguments().isEmpty()) {
      throw new IllegalArgumentException(
          "sorted takes no arguments; write OPTIONS (hash_partitions = 16) to hash it");
    }
    Map<String, StoredTerm> keys = new LinkedHashMap<>();
    for (IndexRequest.OrderedTerm given : request.terms()) {
      StoredTerm stored = StoredTerms.of(given.sql(), schema, properties);
      List<Term> terms = IndexDefinition.bind(stored, schema, properties);
      if (terms.size() != 1
          || !terms.get(0).type().isPrimitiveType()
          || terms.get(0).type().typeId() == Type.TypeID.UNKNOWN) {
        throw new IllegalArgumentException(
            given.sql()
                + " cannot be a key, as sorted takes values of an atomic type; use a field or an expression of it, or put it in INCLUDE");
      }
      if (keys.put(terms.get(0).key(), given.descending() ? stored.reversed() : stored) != null) {
        throw new IllegalArgumentException(given.sql() + " is given twice; leave one out");
      }
    }
    return new IndexDefinition(
        request.name(),
        SortedOptions.KIND,
        new TreeMap<>(SortedOptions.of(request.options()).byName()),
        List.copyOf(keys.values()),
        request.include().stream()
            .map(sql -> fieldId(sql, schema, properties))
            .distinct()
            .toList());
  }

  private static int fieldId(String sql, Schema schema, Map<String, String> properties) {
    StoredTerm stored = StoredTerms.of(sql, schema, properties);
    if (stored.sql() != null) {
      throw new IllegalArgumentException(
          "INCLUDE takes columns and fields of structs, which "
              + sql
              + " is not; include the columns that it reads");
    }
    return stored.fieldIds().get(0);
  }
}
