package dev.winnow.spark.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.index.IndexKinds;
import dev.winnow.format.index.SortedOptions;
import dev.winnow.format.index.StoredTerm;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.spark.catalyst.index.StoredTerms;
import dev.winnow.spark.ddl.SqlText;
import dev.winnow.spark.types.SparkTypes;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.types.DataType;

/**
 * An index as a statement spells it, not yet checked against a table.
 *
 * @param arguments what follows the kind in parentheses
 * @param terms each in SQL
 * @param include the columns that a sorted index holds beside its terms, each in SQL
 */
public record IndexRequest(
    String name,
    String kind,
    List<String> arguments,
    Map<String, String> options,
    List<OrderedTerm> terms,
    List<String> include)
    implements Serializable {

  /** A term in SQL, and its direction. */
  public record OrderedTerm(String sql, boolean descending) implements Serializable {
    @Override
    public String toString() {
      return descending ? sql + " DESC" : sql;
    }
  }

  public boolean isSorted() {
    return kind.equalsIgnoreCase(SortedOptions.KIND);
  }

  public String termsText() {
    return terms.stream().map(OrderedTerm::toString).collect(Collectors.joining(", "));
  }

  public String optionsText() {
    return options.entrySet().stream()
        .map(option -> option.getKey() + " = " + option.getValue())
        .collect(Collectors.joining(", "));
  }

  /** The definition to store, or an error that names the index and the remedy. */
  public IndexDefinition define(Schema schema, Map<String, String> properties) {
    try {
      if (terms.isEmpty() || terms.stream().anyMatch(term -> term.sql().isEmpty())) {
        throw new IllegalArgumentException("a term is missing; name a column or an expression");
      }
      if (isSorted()) {
        return SortedRequest.define(this, schema, properties);
      }
      IndexKind chosen = IndexKinds.of(kind, arguments, options);
      if (!include.isEmpty() || terms.stream().anyMatch(OrderedTerm::descending)) {
        throw new IllegalArgumentException(
            kind + " keeps no order and no columns; leave out DESC and INCLUDE");
      }
      List<StoredTerm> stored =
          terms.stream()
              .map(term -> store(term.sql(), chosen, schema, properties))
              .distinct()
              .toList();
      return new IndexDefinition(
          name, chosen.name(), new TreeMap<>(chosen.options()), stored, List.of());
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
        definition.terms().stream()
            .map(term -> new OrderedTerm(StoredTerms.sql(term, schema), term.descending()))
            .toList(),
        definition.include().stream().map(id -> SqlText.column(schema, id)).toList());
  }
}
