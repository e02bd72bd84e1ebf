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
  private final PriorityQueue<Run> waiting = new PriorityQueue<>(this::compare);

  /** The runs that have no batch at hand. */
  private final List<Run> spent = new ArrayList<>();

  private final Run[] pickedRuns = new Run[FileScan.BATCH_ROWS];
  private final int[] pickedRows = new int[FileScan.BATCH_ROWS];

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
      for (int i = 0; i < count; i++) {
        merged.appendRow(pickedRuns[i].values.get(column), pickedRows[i]);
      }
      vectors.add(merged.build());
    }
    return new Batch(count, vectors);
  }

  /** Picks the least rows, until the result is full or a run needs its next batch. */
  private int pick() {
    int count = 0;
    while (count < pickedRows.length && spent.isEmpty()) {
      Run least = waiting.remove();
      Run second = waiting.peek();
      do {
        pickedRuns[count] = least;
        pickedRows[count++] = least.row++;
      } while (least.row < least.size
          && count < pickedRows.length
          && (second == null || compare(least, second) <= 0));
      (least.row < least.size ? waiting : spent).add(least);
    }
    return count;
  }

  private int compare(Run a, Run b) {
    for (int key = 0; key < a.keys.length; key++) {
      Vector left = a.keys[key];
      Vector right = b.keys[key];
      if (left.isNull(a.row) || right.isNull(b.row)) {
        int nullsLast = Boolean.compare(left.isNull(a.row), right.isNull(b.row));
        if (nullsLast != 0) {
          return order.get(key).nullsFirst() ? -nullsLast : nullsLast;
        }
        continue;
      }
      int sign =
          left instanceof LongVector longs
              ? Long.compare(longs.values()[a.row], ((LongVector) right).values()[b.row])
              : ((BytesVector) left).compare(a.row, (BytesVector) right, b.row);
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
      Arrays.setAll(keys, key -> batch.values(order.get(key).column()).flatten());
      size = batch.size();
      row = 0;
      return true;
    }
  }
}
