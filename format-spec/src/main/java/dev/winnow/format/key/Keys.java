package dev.winnow.format.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.index.encoding.KeyHash;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;

/** The primary keys of some rows: a flat vector with no null for each column, and a hash a row. */
public final class Keys {
  private final List<Vector> columns;
  private final long[] hashes;

  public Keys(List<Vector> columns) {
    this.columns = columns.stream().map(Vector::flatten).toList();
    this.hashes = new long[columns.get(0).size()];
    for (int i = 0; i < columns.size(); i++) {
      mix(this.columns.get(i), i == 0);
    }
  }

  /** Keys that are each given as a value for every column. */
  public static Keys of(List<Term.Column> columns, List<List<Value>> keys) {
    List<Vector> vectors = new ArrayList<>();
    for (Term.Column column : columns) {
      VectorBuilder values = VectorBuilder.of(column.type());
      keys.forEach(key -> values.appendValue(key.get(vectors.size())));
      vectors.add(values.build());
    }
    return new Keys(vectors);
  }

  private void mix(Vector column, boolean isFirst) {
    for (int row = 0; row < hashes.length; row++) {
      long hash = KeyHash.of(column, row);
      hashes[row] = isFirst ? hash : KeyHash.of(hashes[row]) ^ hash;
    }
  }

  public int size() {
    return hashes.length;
  }

  public List<Vector> columns() {
    return columns;
  }

  /** Stored key indexes depend on these. The array must not be changed. */
  public long[] hashes() {
    return hashes;
  }

  public boolean isSame(int row, Keys other, int otherRow) {
    if (hashes[row] != other.hashes[otherRow]) {
      return false;
    }
    for (int i = 0; i < columns.size(); i++) {
      Vector theirs = other.columns.get(i);
      boolean isSame =
          columns.get(i) instanceof LongVector longs
              ? longs.values()[row] == ((LongVector) theirs).values()[otherRow]
              : ((BytesVector) columns.get(i)).compare(row, (BytesVector) theirs, otherRow) == 0;
      if (!isSame) {
        return false;
      }
    }
    return true;
  }
}
