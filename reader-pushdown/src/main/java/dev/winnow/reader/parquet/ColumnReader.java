package dev.winnow.reader.parquet;

import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.types.Type;

/** Reads one field of a data file, of any type, at chosen rows. */
public final class ColumnReader {
  private static final long BATCH_BYTES = 64 << 20;

  private final FileInput input;
  private final Type type;
  private final Shape shape;
  private final List<LeafReader> leaves;
  private final List<LeafReader> unboundedLeaves = new ArrayList<>();

  ColumnReader(FileInput input, Type type, Shape shape, List<LeafReader> leaves) {
    this.input = input;
    this.type = type;
    this.shape = shape;
    this.leaves = leaves;
    for (LeafReader leaf : leaves) {
      if (leaf.isUnbounded()) {
        unboundedLeaves.add(leaf);
      }
    }
  }

  /**
   * The values of the first {@code count} rows, which are strictly ascending; a later call may go
   * back. Dictionary-encoded values come as a {@code DictionaryVector}, except a few numbers out of
   * a large dictionary. In a file of ours the dictionary is sorted, and the same instance in each
   * call.
   */
  public Vector read(int[] rows, int count) {
    if (count == 0) {
      return VectorBuilder.of(type).build();
    }
    Objects.checkFromToIndex(rows[0], rows[count - 1] + 1, input.file().rowCount());
    return input.decode(() -> assemble(rows, count));
  }

  /** How many leading rows, at least one, can be read into about 64 MB. */
  public int fit(int[] rows, int count) {
    int fitting = count;
    for (LeafReader leaf : unboundedLeaves) {
      fitting = leaf.pages().fit(rows, fitting, BATCH_BYTES / unboundedLeaves.size());
    }
    return fitting;
  }

  /** Whether the field is atomic, and some values that were read are stored as codes. */
  public boolean hasDictionary() {
    return type.isPrimitiveType() && leaves.size() == 1 && leaves.get(0).hasDictionary();
  }

  List<LeafReader> leaves() {
    return leaves;
  }

  private Vector assemble(int[] rows, int count) throws IOException {
    List<Vector> values = new ArrayList<>(leaves.size());
    for (LeafReader leaf : leaves) {
      values.add(leaf.read(rows, count));
    }
    return shape.assemble(values, count, null);
  }
}
