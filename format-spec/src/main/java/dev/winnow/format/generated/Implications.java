package dev.winnow.format.generated;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.ExpressionEngine;
import dev.winnow.format.index.IndexDefinition;
import dev.winnow.format.table.TableSettings;
import dev.winnow.format.table.TableVersion;
import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.Value;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a filter into the tests of generated columns that each row which passes it passes too. */
public final class Implications {
  /** Longer lists are not worth computing value by value while a query is planned. */
  private static final int MAX_POINTS = 1000;

  /**
   * One generated column.
   *
   * @param isArranged whether the layout or an index may prune by it where its input cannot
   */
  private record Link(Term.Column column, ExpressionEngine.Derivation from, boolean isArranged) {}

  private final List<Link> links = new ArrayList<>();

  public Implications(TableVersion table) {
    for (GeneratedColumn generated : GeneratedColumn.of(table)) {
      Term.Column column = Term.Column.of(table.schema(), generated.fieldId());
      ExpressionEngine.find()
          .map(engine -> engine.derive(generated.expression(), column, table))
          .ifPresent(from -> links.add(new Link(column, from, isArranged(column, table))));
    }
  }

  private static boolean isArranged(Term.Column column, TableVersion table) {
    int id = column.fieldId();
    return table.layout().keyColumns().contains(column)
        || table.metadata().spec().fields().stream().anyMatch(field -> field.sourceId() == id)
        || (table.primaryKey() != null && table.primaryKey().columns().contains(column))
        || table.settings().bitmap(id) != TableSettings.Mode.OFF
        || IndexDefinition.of(table).stream()
            .anyMatch(
                index -> index.terms().stream().anyMatch(term -> term.fieldIds().contains(id)));
  }

  /** Those of the columns about which a filter may imply something. */
  public List<Term> expressions() {
    return links.stream().map(link -> link.from().term()).toList();
  }

  /** True only of the files {@link GeneratedColumn#holdIn in which the expressions hold}. */
  public Filter of(Filter filter) {
    if (filter instanceof Filter.Leaf leaf) {
      return Filter.and(links.stream().map(link -> of(leaf, link)).toList());
    }
    return filter instanceof Filter.Or any
        ? Filter.or(any.parts().stream().map(this::of).toList())
        : Filter.and(filter.conjuncts().stream().map(this::of).toList());
  }

  private static Filter of(Filter.Leaf leaf, Link link) {
    Term source = link.from().term();
    if (leaf.term().equals(source)) {
      return on(link.column(), leaf);
    }
    if (!link.isArranged()
        || !(leaf instanceof Filter.In in)
        || !source.inputs().equals(List.of(in.term()))
        || !in.term().type().isPrimitiveType()
        || in.values().hasEveryValue()) {
      return Filter.TRUE;
    }
    ValueSet results = atPoints(source, in.values());
    if (results == null) {
      results = link.from().results().apply(in.values());
    }
    return results == null ? Filter.TRUE : Filter.in(link.column(), results);
  }

  private static Filter on(Term.Column column, Filter.Leaf leaf) {
    if (leaf instanceof Filter.Match match) {
      return new Filter.Match(column, match.pattern(), match.negated());
    }
    return leaf instanceof Filter.AnyElement any
        ? new Filter.AnyElement(column, any.values())
        : Filter.in(column, leaf.envelope());
  }

  /** The expression's value for each of a few inputs; null if they cannot be listed. */
  private static @Nullable ValueSet atPoints(Term source, ValueSet inputs) {
    List<Value> points = inputs.points(MAX_POINTS);
    // A check lets either zero stand for the other.
    if (points == null
        || !(source instanceof Term.Expression expression)
        || !source.type().isPrimitiveType()
        || SortableDouble.holds(source.type())) {
      return null;
    }
    List<Value> results = new ArrayList<>();
    boolean hasNull = false;
    try {
      VectorBuilder arguments = VectorBuilder.of(source.inputs().get(0).type());
      points.forEach(arguments::appendValue);
      if (inputs.hasNull()) {
        arguments.appendNull();
      }
      Vector values = expression.evaluator().evaluate(List.of(arguments.build()));
      for (int row = 0; row < values.size(); row++) {
        Value value = values.value(row);
        hasNull |= value == null;
        if (value != null) {
          results.add(value);
        }
      }
    } catch (Exception e) {
      // No row can have an input on which the expression fails, so this is no fault of the query.
      return null;
    }
    return ValueSet.of(ValueKind.of(source.type()), results).withNull(hasNull);
  }
}
