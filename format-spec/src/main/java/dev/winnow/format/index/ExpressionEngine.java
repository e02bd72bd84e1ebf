package dev.winnow.format.index;

import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns stored expressions into terms that can be matched and computed. An engine provides one as a
 * service; without any, indexes on expressions are neither built nor used.
 */
public interface ExpressionEngine {
  /**
   * The terms to index for a stored one: none if it no longer makes sense for the table's types,
   * and for a map, its keys and its values.
   */
  List<Term> bind(StoredTerm stored, Schema schema, Map<String, String> properties);

  /**
   * How a generated column's values follow from other columns.
   *
   * @param term has the column's value in every row, and is what a query's filter would name
   * @param results from values of the term's only input, gives a set that holds the term's values;
   *     null unless the term is known to rise with its input
   */
  record Derivation(Term term, Function<ValueSet, @Nullable ValueSet> results) {}

  /** Null if no filter can imply anything about the column. */
  @Nullable Derivation derive(StoredTerm expression, Term.Column column, TableVersion table);

  /** None where the provider is there but its engine is not, as for the Java API on the bundle. */
  static Optional<ExpressionEngine> find() {
    try {
      return ServiceLoader.load(ExpressionEngine.class, ExpressionEngine.class.getClassLoader())
          .findFirst();
    } catch (ServiceConfigurationError | NoClassDefFoundError noEngine) {
      return Optional.empty();
    }
  }
}
