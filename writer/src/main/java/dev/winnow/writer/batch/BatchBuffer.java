package dev.winnow.writer.batch;

import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.List;

/** Collects batches, and gives them back as one. */
public final class BatchBuffer {
  /** The objects around one vector's values, which matter when batches are tiny. */
  private static final int VECTOR_OVERHEAD = 96;

  /** A part of what sorting takes for each row, which matters when rows are narrow. */
  private static final int ROW_OVERHEAD = 16;

  private final List<List<Vector>> columns = new ArrayList<>();
  private int rows;
  private long bytes;

  /** What a batch adds to {@link #bytes()}: the more of what it holds and what it expands to. */
  public static long cost(StructVector batch) {
    return Math.max(costOfCopy(batch), batch.retainedBytes());
  }

  /** The cost of a copy that shares nothing and has no spare room, as one read from a block. */
  public static long costOfCopy(StructVector batch) {
    return RowSizes.total(batch)
        + (long) ROW_OVERHEAD * batch.size()
        + (long) VECTOR_OVERHEAD * batch.fields().size();
  }

  public void add(StructVector batch, long cost) {
    for (int i = 0; i < batch.fields().size(); i++) {
      if (i == columns.size()) {
        columns.add(new ArrayList<>());
      }
      columns.get(i).add(batch.fields().get(i));
    }
    rows += batch.size();
    bytes += cost;
  }

  public boolean isEmpty() {
    return rows == 0;
  }

  public long bytes() {
    return bytes;
  }

  /** Empties the buffer a column at a time, so that no more than one column is held twice. */
  public StructVector drain() {
    List<Vector> joined = new ArrayList<>();
    for (List<Vector> parts : columns) {
      joined.add(parts.size() == 1 ? parts.get(0).flatten() : Concatenation.of(parts));
      parts.clear();
    }
    StructVector all = new StructVector(rows, null, joined);
    clear();
    return all;
  }

  /** Empties the buffer, and returns the batches as they were added. */
  public List<StructVector> drainBatches() {
    List<StructVector> batches = new ArrayList<>();
    for (int i = 0; rows > 0 && i < columns.get(0).size(); i++) {
      int index = i;
      List<Vector> fields = columns.stream().map(parts -> parts.get(index)).toList();
      batches.add(new StructVector(fields.get(0).size(), null, fields));
    }
    clear();
    return batches;
  }

  public void clear() {
    columns.clear();
    rows = 0;
    bytes = 0;
  }
}
