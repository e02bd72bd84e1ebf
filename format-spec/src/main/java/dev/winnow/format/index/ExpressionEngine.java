package dev.winnow.format.index;

import dev.winnow.format.filter.Term;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;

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
}
