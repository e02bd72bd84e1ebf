package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.reader.query.Batch;
import dev.winnow.reader.query.BatchReader;
import dev.winnow.reader.query.ReadAhead;
import dev.winnow.reader.query.ScanCounters;
import dev.winnow.reader.query.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Merges files that are each sorted into one sorted stream. It keeps every file open and holds one
 * batch of each, so the planner bounds their number.
 */
public final class MergeReader implements BatchReader {
  /** So many remote files get a whole window each, and more files share as much. */
  private static final int WINDOWS = 4;

  private final List<SortKey> order;
  private final List<Term.Column> columns;
  private final List<Run> runs = new ArrayList<>();
  private final PriorityQueue<Run> waiting = new PriorityQueue<>((a, b) -> compare(a, a.row, b));

  /** The runs that have no batch at hand. */
  private final List<Run> spent = new ArrayList<>();

  private final List<Stretch> picked = new ArrayList<>();

  private record Stretch(List<Vector> values, int first, int end) {}

  public MergeReader(
      ScanSpec spec, List<FileSlice> slices, List<SortKey> order, ScanCounters counters) {
    this.order = order;
    this.columns = spec.query().columns();
    long window = WINDOWS * ReadAhead.WINDOW / Math.max(WINDOWS, slices.size());
    for (FileSlice slice : slices) {
      runs.add(
          new Run(
              new SliceReader(
                  spec, List.of(slice), counters, scan -> scan.candidates().rows(), window)));
    }
    spent.addAll(runs);
  }

  @Override
  public @Nullable Batch next() {
    spent.stream().filter(Run::advance).forEach(waiting::add);
    spent.clear();
    Run first = waiting.peek();
    if (first == null) {
      return null;
    } else if (first.row == 0 && waiting.size() == 1) {
      spent.add(waiting.remove());
      return new Batch(first.size, first.values);
    }
    int count = pick();
    List<Vector> vectors = new ArrayList<>();
    for (int column = 0; column < columns.size(); column++) {
      VectorBuilder merged = VectorBuilder.of(columns.get(column).type());
      merged.reserve(count);
      for (Stretch stretch : picked) {
        merged.appendRows(stretch.values().get(column), stretch.first(), stretch.end());
      }
      vectors.add(merged.build());
    }
    return new Batch(count, vectors);
  }

  /** Picks the least rows, until the result is full or a run needs its next batch. */
  private int pick() {
    picked.clear();
    int count = 0;
    while (count < FileScan.BATCH_ROWS && spent.isEmpty()) {
      Run least = waiting.remove();
      int end = endOfLead(least, Math.min(least.size, least.row + FileScan.BATCH_ROWS - count));
      picked.add(new Stretch(least.values, least.row, end));
      count += end - least.row;
      least.row = end;
      (least.row < least.size ? waiting : spent).add(least);
    }
    return count;
  }

  /** The first row of a run that must wait for another run, found in steps that double. */
  private int endOfLead(Run least, int limit) {
    Run second = waiting.peek();
    if (second == null) {
      return limit;
    }
    int leading = least.row;
    int end = limit;
    for (int step = 1; leading + 1 < end; ) {
      int row = Math.min(leading + step, (leading + end) >>> 1);
      if (compare(least, row, second) <= 0) {
        leading = row;
        step *= 2;
      } else {
        end = row;
      }
    }
    return end;
  }

  private int compare(Run a, int row, Run b) {
    for (int key = 0; key < a.keys.length; key++) {
      Vector left = a.keys[key];
      Vector right = b.keys[key];
      if (left.isNull(row) || right.isNull(b.row)) {
        int nullsLast = Boolean.compare(left.isNull(row), right.isNull(b.row));
        if (nullsLast != 0) {
          return order.get(key).nullsFirst() ? -nullsLast : nullsLast;
        }
        continue;
      }
      int sign =
          left instanceof LongVector longs
              ? Long.compare(longs.values()[row], ((LongVector) right).values()[b.row])
              : ((BytesVector) left).compare(row, (BytesVector) right, b.row);
      if (sign != 0) {
        return order.get(key).descending() ? -sign : sign;
      }
    }
    return 0;
  }

  @Override
  public void close() {
    waiting.clear();
    spent.clear();
    runs.forEach(run -> run.source.close());
  }

  /** One file, at the least of its rows that was not returned yet. */
  private final class Run {
    private final SliceReader source;
    private final Vector[] keys = new Vector[order.size()];
    private List<Vector> values = List.of();
    private int size;
    private int row;

    Run(SliceReader source) {
      this.source = source;
    }

    boolean advance() {
      RowBatch batch = source.next();
      if (batch == null) {
        return false;
      }
      values = batch.values(columns);
      if (runs.size() > 1) {
        // Later the dictionaries of all files would take turns in the processor's cache.
        values = values.stream().map(Vector::flatten).toList();
      }
      Arrays.setAll(keys, key -> batch.values(order.get(key).column()).flatten());
      size = batch.size();
      row = 0;
      return true;
    }
  }
}
