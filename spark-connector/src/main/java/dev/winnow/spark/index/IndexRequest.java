package dev.winnow.spark.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.IndexKind;
import dev.winnow.format.index.IndexKinds;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.types.SparkTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.DataType;

/**
 * An index as a statement spells it, not yet checked against a table.
 *
 * @param arguments what follows the kind in parentheses
 * @param terms each in SQL
 */
public record IndexRequest(
    String name,
    String kind,
    List<String> arguments,
    Map<String, String> options,
    List<String> terms)
    implements Serializable {
  /** The definition to store, or an error that names the index and the remedy. */
  public IndexDefinition define(Schema schema, Map<String, String> properties) {
    try {
      IndexKind chosen = IndexKinds.of(kind, arguments, options);
      if (terms.isEmpty() || terms.contains("")) {
        throw new IllegalArgumentException("a term is missing; name a column or an expression");
      }
      List<StoredTerm> stored =
          terms.stream().map(sql -> store(sql, chosen, schema, properties)).distinct().toList();
      return new IndexDefinition(name, chosen.name(), new TreeMap<>(chosen.options()), stored);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("index " + name + ": " + e.getMessage(), e);
    }
  }

  private static StoredTerm store(
      String sql, IndexKind kind, Schema schema, Map<String, String> properties) {
    StoredTerm stored = StoredTerms.of(sql, schema, properties);
    List<Term> terms = IndexDefinition.bind(stored, schema, properties);
    if (terms.isEmpty()) {
      throw new IllegalArgumentException(
          sql
              + " cannot be indexed; use values of an atomic type, or with bloom_filter arrays or maps of them");
    }
    for (Term term : terms) {
      String instead = kind.typesInstead(term.type());
      if (instead != null) {
        Types.NestedField field =
            term instanceof Term.Column column
                ? column.field()
                : Types.NestedField.optional(0, sql, term.type());
        DataType type = SparkTypes.toSpark(field, properties);
        throw new IllegalArgumentException(
            "%s is %s, but %s takes %s; choose another kind, or index a field or an expression of it"
                .formatted(sql, terms.size() > 1 ? "a MAP" : type.sql(), kind.name(), instead));
      }
    }
    return stored;
  }

  /** A stored definition, with the names that its columns have in a schema. */
  public static IndexRequest of(IndexDefinition definition, Schema schema) {
    return new IndexRequest(
        definition.name(),
        definition.kind(),
        List.of(),
        definition.options(),
        definition.terms().stream().map(term -> StoredTerms.sql(term, schema)).toList());
  }
}
