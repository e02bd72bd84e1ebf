package dev.winnow.reader.prune;

import dev.winnow.format.filter.Filter;
import dev.winnow.reader.query.Query;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * One part of a query's filter that every row must pass.
 *
 * @param firstLeaf the number of its first leaf among all the leaves of the query
 * @param isRuntime whether it comes from the keys of a join
 */
public record Conjunct(Filter filter, List<Filter.Leaf> leaves, int firstLeaf, boolean isRuntime)
    implements Serializable {

  static List<Conjunct> of(Query query) {
    List<Conjunct> conjuncts = new ArrayList<>();
    query.filter().conjuncts().forEach(part -> add(conjuncts, part, false));
    query.runtimeFilter().conjuncts().forEach(part -> add(conjuncts, part, true));
    return List.copyOf(conjuncts);
  }

  static int leafCount(List<Conjunct> conjuncts) {
    if (conjuncts.isEmpty()) {
      return 0;
    }
    Conjunct last = conjuncts.get(conjuncts.size() - 1);
    return last.firstLeaf + last.leaves.size();
  }

  private static void add(List<Conjunct> conjuncts, Filter part, boolean isRuntime) {
    conjuncts.add(new Conjunct(part, part.leaves().toList(), leafCount(conjuncts), isRuntime));
  }

  /** Combines what is known of each of the query's leaves into what is known of this conjunct. */
  <T> T combine(List<T> byLeaf, T ofFalse, BinaryOperator<T> and, BinaryOperator<T> or) {
    return combine(filter, byLeaf.listIterator(firstLeaf), ofFalse, and, or);
  }

  private static <T> T combine(
      Filter node, Iterator<T> leaves, T ofFalse, BinaryOperator<T> and, BinaryOperator<T> or) {
    if (node instanceof Filter.Leaf) {
      return leaves.next();
    }
    List<Filter> parts = node instanceof Filter.Or any ? any.parts() : node.conjuncts();
    BinaryOperator<T> junction = node instanceof Filter.Or ? or : and;
    // A simplified filter has no TRUE inside it, so only FALSE has no parts.
    T known = ofFalse;
    for (int i = 0; i < parts.size(); i++) {
      T part = combine(parts.get(i), leaves, ofFalse, and, or);
      known = i == 0 ? part : junction.apply(known, part);
    }
    return known;
  }
}
