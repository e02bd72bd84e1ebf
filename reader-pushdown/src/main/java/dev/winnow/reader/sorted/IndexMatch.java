package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.index.sorted.SortedIndex;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.prune.FilterText;
import dev.winnow.reader.query.Explained;
import dev.winnow.reader.query.Query;
import dev.winnow.reader.query.SortKey;
import dev.winnow.reader.query.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** How far one sorted index can answer a query, and the query in the terms of its runs. */
final class IndexMatch {
  private final Coverage coverage;
  private final Query query;
  private final Ordering ordering;
  private final List<Filter> conjuncts;

  /** The conjuncts that stored values decide with nothing computed, so they cannot fail. */
  private final Map<Filter, Filter> settled = new LinkedHashMap<>();

  IndexMatch(Coverage coverage, Query query, Ordering ordering) {
    this.ordering = ordering;
    this.coverage = coverage;
    this.query = query;
    conjuncts =
        Stream.of(query.filter(), query.runtimeFilter())
            .flatMap(filter -> filter.conjuncts().stream())
            .toList();
    for (Filter conjunct : conjuncts) {
      Filter onRuns = onRuns(conjunct, false);
      if (onRuns != null) {
        settled.put(conjunct, onRuns);
      }
    }
    conjuncts.stream()
        .filter(this::isImplied)
        .forEach(part -> settled.putIfAbsent(part, Filter.TRUE));
  }

  Coverage coverage() {
    return coverage;
  }

  Query query() {
    return query;
  }

  Ordering ordering() {
    return ordering;
  }

  Set<Filter> settled() {
    return settled.keySet();
  }

  /** Whether the filter narrows the first key. */
  boolean seeks() {
    Term first = coverage.index().keys().get(0).term();
    return settled.keySet().stream()
        .flatMap(Filter::leaves)
        .anyMatch(leaf -> leaf.term().equals(first) && !leaf.envelope().hasEveryValue());
  }

  /** The first key that the filter leaves more than one value. The passing entries follow it. */
  SortedIndex.@Nullable Key leadingKey() {
    return coverage.index().keys().stream()
        .filter(key -> !isFixed(key.term()))
        .findFirst()
        .orElse(null);
  }

  /** Whether the ordering starts with the leading key, in either direction. */
  boolean givesOrder() {
    SortedIndex.Key leading = leadingKey();
    List<Ordering.Key> open = openKeys();
    return leading != null
        && !open.isEmpty()
        && open.get(0).term().equals(leading.term())
        && ordering.keys().stream()
            .allMatch(key -> key.term() instanceof Term.Column || stored(key.term()) != null);
  }

  /** The keys of the ordering in which passing rows may differ. */
  List<Ordering.Key> openKeys() {
    return ordering.keys().stream().filter(key -> !isFixed(key.term())).toList();
  }

  /** Whether the runs alone tell which rows a limit or a top-N keeps. */
  boolean decidesLimit() {
    return ordering.limit() != Ordering.ALL_ROWS
        && settled.keySet().containsAll(conjuncts)
        && ordering.keys().stream().allMatch(key -> stored(key.term()) != null);
  }

  /** Whether the runs have all that the query reads, and their rows can be put in its order. */
  boolean covers() {
    // If a run fails, its data files can keep to no limit but that of the query.
    return ordering.limit() == query.limit()
        && query.order().stream().map(SortKey::column).allMatch(this::isReturned)
        && query.resultInputs().stream().allMatch(coverage::holds)
        && conjuncts.stream()
            .allMatch(part -> settled.containsKey(part) || onRuns(part, true) != null);
  }

  /** Asks a run for the live entries that pass the settled conjuncts. */
  Query lookup(LiveRun run) {
    List<Filter> parts = new ArrayList<>(settled.values());
    parts.add(run.liveness());
    Query entries = new Query(List.of(coverage.index().entry()), Filter.and(parts));
    return decidesLimit() ? limited(entries) : entries;
  }

  /** Asks a run for its share of the result, within a further filter. The index must cover. */
  Query covered(LiveRun run, Filter within) {
    // Expressions are computed in this order, and none may fail on a row that is gone.
    List<Filter> parts = new ArrayList<>(List.of(within, run.liveness()));
    for (Filter part : conjuncts) {
      parts.add(
          Objects.requireNonNull(
              settled.containsKey(part) ? settled.get(part) : onRuns(part, true)));
    }
    Query rows = new Query(query.columns(), Filter.and(parts));
    return query.aggregation() != null ? rows.withAggregation(query.aggregation()) : limited(rows);
  }

  /** The query itself, within a further filter. */
  Query onTable(Filter within) {
    return new Query(
        query.columns(),
        Filter.and(List.of(query.filter(), within)),
        query.runtimeFilter(),
        query.limit(),
        query.order(),
        query.aggregation());
  }

  private boolean isReturned(Term.Column key) {
    return query.columns().stream()
        .anyMatch(
            column ->
                TypeUtil.indexById(Types.StructType.of(column.field())).containsKey(key.fieldId()));
  }

  private Query limited(Query rows) {
    if (ordering.limit() == Ordering.ALL_ROWS) {
      return rows;
    }
    List<SortKey> order =
        openKeys().stream()
            .map(
                key ->
                    new SortKey(
                        Objects.requireNonNull(stored(key.term())),
                        key.descending(),
                        key.nullsFirst()))
            .toList();
    return order.isEmpty()
        ? rows.withLimit(ordering.limit())
        : rows.withTopN(order, (int) ordering.limit());
  }

  /** The column of the runs that has a term's values, if there is one. */
  private Term.@Nullable Column stored(Term term) {
    if (term instanceof Term.Column column) {
      return coverage.holds(column) ? column : null;
    }
    return coverage.index().keys().stream()
        .filter(key -> key.term().equals(term))
        .map(SortedIndex.Key::column)
        .findFirst()
        .orElse(null);
  }

  private boolean isFixed(Term term) {
    for (Filter conjunct : settled.keySet()) {
      if (conjunct instanceof Filter.In in && in.term().equals(term)) {
        List<Value> points = in.values().points(1);
        if (points != null && points.size() + (in.values().hasNull() ? 1 : 0) == 1) {
          return true;
        }
      }
    }
    return false;
  }

  /** An engine adds "is not null" for the input of an expression, which a run may not hold. */
  private boolean isImplied(Filter conjunct) {
    if (!(conjunct instanceof Filter.In in && in.term() instanceof Term.Column column)
        || !in.values().hasEveryValue()
        || settled.containsKey(conjunct)) {
      return false;
    }
    return settled.keySet().stream()
        .anyMatch(
            other ->
                other instanceof Filter.Leaf leaf
                    && leaf.isDecidedBy(column)
                    && dropsNull(leaf, column));
  }

  private static boolean dropsNull(Filter.Leaf leaf, Term.Column column) {

    try {
      return !leaf.testBy(column, VectorBuilder.single(column.type(), null))[0];
    } catch (Exception e) {
      return false;
    }
  }

  /** The filter over the columns of the runs, or null if they lack one that it needs. */
  private @Nullable Filter onRuns(Filter filter, boolean mayCompute) {
    if (filter instanceof Filter.Leaf leaf) {
      return onRuns(leaf, mayCompute);
    }
    List<Filter> parts = new ArrayList<>();
    for (Filter part : filter instanceof Filter.Or any ? any.parts() : filter.conjuncts()) {
      Filter onRuns = onRuns(part, mayCompute);
      if (onRuns == null) {
        return null;
      }
      parts.add(onRuns);
    }
    return filter instanceof Filter.Or ? Filter.or(parts) : Filter.and(parts);
  }

  private @Nullable Filter onRuns(Filter.Leaf leaf, boolean mayCompute) {
    Term.Column column = stored(leaf.term());
    if (column != null && leaf.term() instanceof Term.Expression) {
      return leaf instanceof Filter.Match match
          ? new Filter.Match(column, match.pattern(), match.negated())
          : new Filter.In(column, leaf.envelope());
    }
    boolean isAllowed = mayCompute || column != null;
    return isAllowed && leaf.term().inputs().stream().allMatch(coverage::holds) ? leaf : null;
  }

  /** For EXPLAIN: whether it covers, and what it is used for. */
  Explained explain(boolean isCovering, boolean isOrdered) {
    List<String> uses = new ArrayList<>(List.of(isCovering ? "covering" : "fetches rows"));
    String predicate =
        settled.entrySet().stream()
            .filter(part -> !part.getValue().equals(Filter.TRUE))
            .map(part -> FilterText.of(part.getKey()))
            .collect(Collectors.joining(" AND "));
    if (!predicate.isEmpty()) {
      uses.add(predicate);
    }
    if (isOrdered) {
      uses.add(
          ordering.keys().stream()
              .map(key -> key.term().name() + (key.descending() ? " DESC" : ""))
              .collect(Collectors.joining(", ", "in order of ", "")));
    }
    return new Explained(
        new Step(Step.Mechanism.INDEX_SCAN, coverage.index().name()), String.join("; ", uses));
  }
}
