package dev.winnow.format.filter;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Joins filters with AND or OR into their simplest form, keeping their order. */
enum Junction {
  AND,
  OR;

  Filter of(List<? extends Filter> filters) {
    // Value sets gather under their term; any other part stands under itself, once.
    Map<Object, List<Filter>> groups = new LinkedHashMap<>();
    for (Filter filter : filters) {
      for (Filter part : partsOf(filter)) {
        Object key = part instanceof Filter.In in ? in.term() : part;
        groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(part);
      }
    }
    Filter decisive = this == AND ? Filter.FALSE : Filter.TRUE;
    List<Filter> parts = new ArrayList<>();
    for (List<Filter> group : groups.values()) {
      Filter part =
          group.get(0) instanceof Filter.In in ? Filter.in(in.term(), merge(group)) : group.get(0);
      if (part.equals(decisive)) {
        return decisive;
      }
      parts.addAll(partsOf(part));
    }
    if (parts.size() == 1) {
      return parts.get(0);
    }
    return this == AND ? new Filter.And(List.copyOf(parts)) : new Filter.Or(List.copyOf(parts));
  }

  private List<Filter> partsOf(Filter filter) {
    if (this == AND) {
      return filter.conjuncts();
    }
    return filter instanceof Filter.Or any ? any.parts() : List.of(filter);
  }

  /** Merges by halves, so that a long chain of comparisons does not take quadratic time. */
  private ValueSet merge(List<Filter> sets) {
    if (sets.size() == 1) {
      return ((Filter.In) sets.get(0)).values();
    }
    ValueSet left = merge(sets.subList(0, sets.size() / 2));
    ValueSet right = merge(sets.subList(sets.size() / 2, sets.size()));
    return this == AND ? left.intersect(right) : left.union(right);
  }
}
