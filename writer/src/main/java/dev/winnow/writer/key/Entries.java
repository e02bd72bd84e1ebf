package dev.winnow.writer.key;

import dev.winnow.format.key.Keys;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.SortVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Keys, each with its sequence value and the place that it was read from. As a batch they are the
 * key columns, the sequence (zeros if the table has none, so that all rows tie) and the address.
 */
final class Entries {
  /** Marks the address of a row that ties with a different row of its key. */
  static final long CONTESTED = 1L << 31;

  private final StructVector batch;
  private final Keys keys;
  private final SortVector sequence;
  private final long[] addresses;

  Entries(StructVector batch) {
    List<Vector> fields = batch.fields();
    int keyColumns = fields.size() - 2;
    this.batch = batch;
    this.keys = new Keys(fields.subList(0, keyColumns));
    this.sequence = new SortVector(fields.get(keyColumns), false);
    this.addresses = ((LongVector) fields.get(keyColumns + 1)).values();
  }

  /** The batch of some rows of a source, from the vectors of the key and the sequence column. */
  static StructVector batch(PrimaryKey key, int source, int[] positions, List<Vector> columns) {
    int size = positions.length;
    List<Vector> fields = new ArrayList<>(columns);
    if (key.sequence() == null) {
      fields.add(new LongVector(size, null, new long[size]));
    }
    long[] addresses = new long[size];
    Arrays.setAll(addresses, row -> (long) source << Integer.SIZE | positions[row]);
    fields.add(new LongVector(size, null, addresses));
    return new StructVector(size, null, fields);
  }

  StructVector batch() {
    return batch;
  }

  int size() {
    return batch.size();
  }

  Keys keys() {
    return keys;
  }

  int compareSequence(int row, Entries other, int otherRow) {
    return sequence.compare(row, other.sequence, otherRow);
  }

  int source(int row) {
    return (int) (addresses[row] >>> Integer.SIZE);
  }

  int position(int row) {
    return (int) addresses[row] & Integer.MAX_VALUE;
  }

  boolean isContested(int row) {
    return (addresses[row] & CONTESTED) != 0;
  }

  /** The given entries, of which some are now contested. */
  Entries take(int[] rows, BitSet contested) {
    List<Vector> fields = new ArrayList<>(batch.take(rows, rows.length).fields());
    long[] marked = new long[rows.length];
    Arrays.setAll(marked, i -> addresses[rows[i]] | (contested.get(rows[i]) ? CONTESTED : 0));
    fields.set(fields.size() - 1, new LongVector(rows.length, null, marked));
    return new Entries(new StructVector(rows.length, null, fields));
  }
}
