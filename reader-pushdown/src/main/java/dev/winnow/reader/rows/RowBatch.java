package dev.winnow.reader.rows;

import dev.winnow.format.filter.Term;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One or more rows of a file, whose columns are read when they are first asked for. */
public final class RowBatch {
  private static final int LONG_RUN = 32;
  private static final int TRIAL_RUNS = 8;

  private final FileColumns file;
  private final int[] positions;
  private final int size;
  private final @Nullable RowBatch parent;
  private final int[] rowsOfParent;
  private final Map<Term, Vector> loaded = new HashMap<>();

  RowBatch(FileColumns file, int[] positions, int size) {
    this(file, positions, size, null, positions);
  }

  private RowBatch(
      FileColumns file, int[] positions, int size, @Nullable RowBatch parent, int[] rowsOfParent) {
    this.file = file;
    this.positions = positions;
    this.size = size;
    this.parent = parent;
    this.rowsOfParent = rowsOfParent;
  }

  public int size() {
    return size;
  }

  /** The rows' ascending positions in the file. The array may be longer than the batch. */
  public int[] positions() {
    return positions;
  }

  public Vector values(Term term) {
    Vector values = alreadyLoaded(term);
    if (values == null) {
      values =
          term instanceof Term.Expression expression
              ? file.valuesOf(expression).evaluate(values(expression.inputs()))
              : file.read((Term.Column) term, positions, size);
    }
    loaded.put(term, values);
    return values;
  }

  public List<Vector> values(List<? extends Term> terms) {
    List<Vector> vectors = new ArrayList<>(terms.size());
    terms.forEach(term -> vectors.add(values(term)));
    return vectors;
  }

  /** Whether a column that was read is stored as codes. */
  boolean hasDictionary(Term.Column column) {
    return file.hasDictionary(column);
  }

  private @Nullable Vector alreadyLoaded(Term term) {
    RowBatch holder = this;
    while (holder != null && !holder.loaded.containsKey(term)) {
      holder = holder.parent;
    }
    if (holder == null) {
      return null;
    }
    int[] rows = null;
    for (RowBatch at = this; at != null && !at.equals(holder); at = at.parent) {
      rows = rows == null ? at.rowsOfParent : pick(at.rowsOfParent, rows, size);
    }
    Vector values = holder.loaded.get(term);
    return rows == null || values == null ? values : values.take(rows, size);
  }

  /** The rows whose flag is the wanted one, or null if there are none. */
  public @Nullable RowBatch where(boolean[] flags, boolean wanted) {
    int[] kept = new int[size];
    int count = 0;
    int row = 0;
    // While runs of equal flags are long, a vectorised search finds where each one ends.
    for (int runs = 0; row < size && runs * LONG_RUN <= row + LONG_RUN * TRIAL_RUNS; runs++) {
      int change = Arrays.mismatch(flags, row, size - 1, flags, row + 1, size);
      int end = change < 0 ? size : row + change + 1;
      for (int at = row; flags[row] == wanted && at < end; at++) {
        kept[count++] = at;
      }
      row = end;
    }
    for (; row < size; row++) {
      // Writing every row and advancing by the flag leaves no branch to mispredict.
      kept[count] = row;
      count += flags[row] == wanted ? 1 : 0;
    }
    if (count == 0 || count == size) {
      return count == 0 ? null : this;
    }
    return new RowBatch(file, pick(positions, kept, count), count, this, kept);
  }

  private static int[] pick(int[] values, int[] rows, int count) {
    int[] picked = new int[count];
    for (int i = 0; i < count; i++) {
      picked[i] = values[rows[i]];
    }
    return picked;
  }
}
