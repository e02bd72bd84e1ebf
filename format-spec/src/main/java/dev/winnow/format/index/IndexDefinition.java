package dev.winnow.format.index;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.kind.IndexKind;
import dev.winnow.format.table.TableVersion;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.JsonUtil;

/**
 * An index that the user declared, as the table's properties keep it.
 *
 * @param include the ids of the fields that a sorted index holds beside its terms
 */
public record IndexDefinition(
    String name,
    String kind,
    Map<String, String> options,
    List<StoredTerm> terms,
    List<Integer> include) {
  /** The table property that lists all definitions, as JSON. */
  public static final String PROPERTY = "winnow.indexes";

  /** The JSON of an index that includes nothing may leave the member out. */
  public IndexDefinition {
    include = Objects.requireNonNullElse(include, List.of());
  }

  /** A table's definitions. A term goes with a dropped column, and an index with its last term. */
  public static List<IndexDefinition> of(TableVersion table) {
    String json = table.metadata().properties().get(PROPERTY);
    if (json == null) {
      return List.of();
    }
    try {
      return Arrays.stream(JsonUtil.mapper().readValue(json, IndexDefinition[].class))
          .map(each -> each.within(table.schema()))
          .filter(each -> !each.terms().isEmpty())
          .toList();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(
          "The table property " + PROPERTY + " is not a list of indexes", e);
    }
  }

  /** The value of {@link #PROPERTY}. */
  public static String format(List<IndexDefinition> definitions) {
    return JsonUtil.mapper().valueToTree(definitions).toString();
  }

  private IndexDefinition within(Schema schema) {
    return new IndexDefinition(
        name,
        kind,
        options,
        terms.stream().filter(term -> term.isIn(schema)).toList(),
        include.stream().filter(id -> schema.findField(id) != null).toList());
  }

  /**
   * An index for each term. There is none for a sorted index, or a kind that only a later release
   * knows.
   */
  public List<Index> bind(TableVersion table) {
    if (!IndexKinds.isKnown(kind)) {
      return List.of();
    }
    IndexKind bound = IndexKinds.of(kind, List.of(), options);
    return terms.stream()
        .flatMap(term -> bind(term, table.schema(), table.metadata().properties()).stream())
        .filter(term -> bound.typesInstead(term.type()) == null)
        .map(term -> Index.named(name, bound, term))
        .toList();
  }

  /** The terms whose values are indexed for a stored one. */
  public static List<Term> bind(StoredTerm term, Schema schema, Map<String, String> properties) {
    int first = term.fieldIds().get(0);
    if (term.sql() == null && !schema.findType(first).isMapType()) {
      return List.of(Term.Column.of(schema, first));
    }
    return ExpressionEngine.find()
        .map(engine -> engine.bind(term, schema, properties))
        .orElse(List.of());
  }
}
