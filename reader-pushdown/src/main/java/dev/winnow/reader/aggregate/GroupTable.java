package dev.winnow.reader.aggregate;

import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Aggregation;
import dev.winnow.reader.query.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The groups met so far, each with the state of every call. */
final class GroupTable {
  private static final long MAX_BYTES = 48 << 20;
  private static final int STATE_BYTES = 24;

  private final Aggregation aggregation;
  private final Groups groups;
  private final List<Accumulator> accumulators;
  private int capacity = 1;

  GroupTable(Aggregation aggregation) {
    this.aggregation = aggregation;
    groups = new Groups(aggregation.keys());
    accumulators = aggregation.calls().stream().map(Accumulator::of).toList();
    accumulators.forEach(accumulator -> accumulator.resize(capacity));
  }

  /**
   * Adds rows, given the values of each term in them.
   *
   * @param repeats how many rows each one stands for, if not one; only counts and extremes allow
   *     that
   */
  void add(Function<Term, Vector> values, int size, int @Nullable [] repeats) {
    int[] groupOfRow = groups.number(aggregation.keys().stream().map(values).toList(), size);
    if (groups.end() > capacity) {
      capacity = Math.max(groups.end(), 2 * capacity);
      accumulators.forEach(accumulator -> accumulator.resize(capacity));
    }
    for (int call = 0; call < accumulators.size(); call++) {
      Term argument = aggregation.calls().get(call).argument();
      Vector arguments = argument == null ? null : values.apply(argument);
      Accumulator accumulator = accumulators.get(call);
      if (repeats != null && accumulator instanceof Counts counts) {
        for (int row = 0; row < size; row++) {
          counts.addCount(
              groupOfRow[row], arguments != null && arguments.isNull(row) ? 0 : repeats[row]);
        }
      } else if (arguments == null) {
        ((Counts) accumulator).addRows(groupOfRow);
      } else {
        accumulator.add(arguments, groupOfRow);
      }
    }
  }

  /** The state of a call, for an aggregation with no keys, whose one group is 0. */
  Accumulator accumulator(int call) {
    return accumulators.get(call);
  }

  /** Whether it is time to hand the groups on and start afresh. */
  boolean isFull() {
    long states = (long) STATE_BYTES * accumulators.size() * groups.end();
    long values = accumulators.stream().mapToLong(Accumulator::variableBytes).sum();
    return !aggregation.keys().isEmpty() && groups.retainedBytes() + states + values > MAX_BYTES;
  }

  /** A row for each group, or null if there is none. */
  @Nullable Batch results() {
    int[] all = groups.all();
    List<Vector> vectors = new ArrayList<>(groups.keysOf(all));
    for (int call = 0; call < accumulators.size(); call++) {
      VectorBuilder results = VectorBuilder.of(aggregation.calls().get(call).resultType());
      results.reserve(all.length);
      for (int group : all) {
        accumulators.get(call).appendResult(group, results);
      }
      vectors.add(results.build());
    }
    return all.length == 0 ? null : new Batch(all.length, vectors);
  }
}
