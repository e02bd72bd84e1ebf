package dev.winnow.reader.sorted;

import dev.winnow.format.filter.Filter;
import dev.winnow.format.filter.Term;
import dev.winnow.format.filter.ValueSet;
import dev.winnow.format.io.DamagedFileException;
import dev.winnow.format.io.Storage;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.reader.manifest.DeletionVector;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Tells of each entry of a run whether its data file is still there, and its row not deleted. */
final class Liveness implements Term.Evaluator {
  private static final long serialVersionUID = 1L;

  private final Storage storage;
  private final String run;
  private final long[] starts;
  private final BitSet dead;
  private final @Nullable DeletionVector[] deletes;

  /** Takes for each data file the number of its first row, whether it is gone, and its deletes. */
  Liveness(
      Storage storage, String run, long[] starts, BitSet dead, @Nullable DeletionVector[] deletes) {
    this.storage = storage;
    this.run = run;
    this.starts = starts;
    this.dead = dead;
    this.deletes = deletes;
  }

  /** The data file of an entry. No file of a run is empty, so the starts are distinct. */
  static int sourceOf(String run, long[] starts, long entry) {
    if (entry < 0 || entry >= starts[starts.length - 1]) {
      throw new DamagedFileException(run, "its entry " + entry + " is of no data file");
    }
    int found = Arrays.binarySearch(starts, entry);
    return found >= 0 ? found : -found - 2;
  }

  /** As a filter, it keeps every shortcut of the reader from counting a row that is gone. */
  Filter filter(Term.Column entry) {
    Term isLive =
        new Term.Expression("live", "live", List.of(entry), Types.BooleanType.get(), this);
    return new Filter.In(isLive, ValueSet.of(Value.of(true)));
  }

  @Override
  public Vector evaluate(List<Vector> inputs) {
    LongVector entries = (LongVector) inputs.get(0).flatten();
    @Nullable RoaringBitmap[] deleted = new RoaringBitmap[deletes.length];
    long[] isLive = new long[entries.size()];
    for (int row = 0; row < isLive.length; row++) {
      long entry = entries.values()[row];
      int source = sourceOf(run, starts, entry);
      DeletionVector vector = deletes[source];
      RoaringBitmap rows = deleted[source];
      if (vector != null && rows == null) {
        rows = read(vector);
        deleted[source] = rows;
      }
      boolean isGone =
          dead.get(source) || (rows != null && rows.contains((int) (entry - starts[source])));
      isLive[row] = isGone ? 0 : 1;
    }
    return new LongVector(isLive.length, null, isLive);
  }

  /** Callers take a failed read for damage to the run, but no scan could do without the vector. */
  private RoaringBitmap read(DeletionVector vector) {
    try {
      return vector.rows(storage);
    } catch (DamagedFileException | UncheckedIOException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }
}
