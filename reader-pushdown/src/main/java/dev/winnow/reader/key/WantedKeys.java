package dev.winnow.reader.key;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.index.FileIndexes;
import dev.winnow.format.index.key.KeyIndex;
import dev.winnow.format.key.Keys;
import dev.winnow.format.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The hashes of the few primary keys that a row must have one of to pass a filter. */
public final class WantedKeys implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_KEYS = 1 << 17;

  /** Neighbours in a list of integers arrive as one range. Bounds serve longer ranges better. */
  private static final int VALUES_A_RANGE = 16;

  private final KeyIndex index;
  private final long[] hashes;

  private WantedKeys(KeyIndex index, long[] hashes) {
    this.index = index;
    this.hashes = hashes;
  }

  /** Null if the filter does not list values for every column of the key. */
  public static @Nullable WantedKeys of(KeyIndex index, Filter filter) {
    List<List<Value>> keys = under(filter, Map.of(), index.columns());
    if (keys == null) {
      return null;
    }
    long[] hashes = Keys.of(index.columns(), keys).hashes().clone();
    Arrays.sort(hashes);
    return new WantedKeys(index, hashes);
  }

  public boolean concerns(Filter.Leaf leaf) {
    return leaf instanceof Filter.In && index.columns().contains(leaf.term());
  }

  /** The rows that may hold a wanted key; null if the index is missing or would not pay. */
  public @Nullable RoaringBitmap rows(FileIndexes indexes, int candidateRows) {
    return hashes.length <= Math.max(candidateRows / KeySearch.ROWS_A_PROBE, KeySearch.FREE_PROBES)
        ? indexes.keyRows(index, hashes)
        : null;
  }

  /** The outer map holds the values to which the enclosing conjunctions limit each column. */
  private static @Nullable List<List<Value>> under(
      Filter filter, Map<Term, ValueSet> outer, List<Term.Column> key) {
    Map<Term, ValueSet> limits = new HashMap<>(outer);
    for (Filter part : filter.conjuncts()) {
      if (part instanceof Filter.In in && key.contains(in.term())) {
        limits.merge(in.term(), in.values(), ValueSet::intersect);
      }
    }
    List<List<Value>> keys = combinations(limits, key);
    for (Filter part : filter.conjuncts()) {
      if (keys == null && part instanceof Filter.Or any) {
        keys = ofAny(any, limits, key);
      }
    }
    return keys;
  }

  private static @Nullable List<List<Value>> ofAny(
      Filter.Or any, Map<Term, ValueSet> limits, List<Term.Column> key) {
    List<List<Value>> keys = new ArrayList<>();
    for (Filter branch : any.parts()) {
      List<List<Value>> more = under(branch, limits, key);
      if (more == null || keys.size() + more.size() > MAX_KEYS) {
        return null;
      }
      keys.addAll(more);
    }
    return keys;
  }

  private static @Nullable List<List<Value>> combinations(
      Map<Term, ValueSet> limits, List<Term.Column> key) {
    List<List<Value>> keys = List.of(List.of());
    for (Term.Column column : key) {
      ValueSet values = limits.get(column);

      List<Value> points =
          values == null
              ? null
              : values.points(
                  Math.min(
                      VALUES_A_RANGE * values.rangeCount(), MAX_KEYS / Math.max(1, keys.size())));
      if (points == null) {
        return null;
      }
      keys =
          keys.stream()
              .flatMap(
                  start ->
                      points.stream()
                          .map(point -> Stream.concat(start.stream(), Stream.of(point)).toList()))
              .toList();
    }
    return keys;
  }
}
