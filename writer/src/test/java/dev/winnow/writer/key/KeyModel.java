package dev.winnow.writer.key;

import dev.winnow.format.key.OnConflict;
import dev.winnow.writer.key.KeyedTable.Change;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What a table with a primary key must hold, worked out one key at a time. */
final class KeyModel {
  private final boolean hasSequence;
  private final Map<Long, Change> rows = new TreeMap<>();
  private final Map<Long, Long> tombstones = new HashMap<>();

  KeyModel(boolean hasSequence) {
    this.hasSequence = hasSequence;
  }

  List<Change> rows() {
    return List.copyOf(rows.values());
  }

  Change row(long id) {
    return rows.get(id);
  }

  boolean refuses(OnConflict rule, List<Change> changes) {
    return byKey(changes).stream()
        .anyMatch(
            same -> {
              List<Change> best = best(same);
              boolean hasRow = same.stream().anyMatch(change -> !change.isDelete());
              boolean isMixed = best.stream().map(Change::isDelete).distinct().count() > 1;
              boolean differs = !best.get(0).isDelete() && best.stream().distinct().count() > 1;
              return rule == OnConflict.ERROR
                  ? hasRow && (same.size() > 1 || rows.containsKey(same.get(0).id()))
                  : isMixed || (rule == OnConflict.UPDATE && differs);
            });
  }

  /** Returns how many rows were inserted, replaced and deleted. */
  List<Long> apply(OnConflict rule, List<Change> changes) {
    long[] counts = new long[3];
    for (List<Change> same : byKey(changes)) {
      Change change = best(same).get(0);
      Change old = rows.get(change.id());
      long barrier = old != null ? rank(old) : tombstones.getOrDefault(change.id(), Long.MIN_VALUE);
      if (rank(change) >= barrier && change.isDelete()) {
        counts[2] += rows.remove(change.id()) == null ? 0 : 1;
      } else if (rank(change) >= barrier && (old == null || rule == OnConflict.UPDATE)) {
        counts[rows.put(change.id(), change) == null ? 0 : 1]++;
      }
      same.stream()
          .filter(each -> hasSequence && each.isDelete())
          .forEach(delete -> tombstones.merge(delete.id(), delete.sequence(), Math::max));
    }
    return LongStream.of(counts).boxed().toList();
  }

  void deleteBelow(long id) {
    rows.keySet().removeIf(key -> key < id);
  }

  private static Collection<List<Change>> byKey(List<Change> changes) {
    return changes.stream().collect(Collectors.groupingBy(Change::id)).values();
  }

  private List<Change> best(List<Change> same) {
    long greatest = same.stream().mapToLong(this::rank).max().orElseThrow();
    return same.stream().filter(change -> rank(change) == greatest).toList();
  }

  private long rank(Change change) {
    return hasSequence ? change.sequence() : 0;
  }
}
