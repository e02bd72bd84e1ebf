package dev.winnow.format.vector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Structs, as one vector a field. Each field has a row for each struct, null where the struct is. A
 * variant is a struct of its metadata and its value.
 */
public final class StructVector extends Vector {
  private final List<Vector> fields;

  public StructVector(int size, boolean @Nullable [] nulls, List<Vector> fields) {
    super(size, nulls);
    this.fields = fields;
  }

  public List<Vector> fields() {
    return fields;
  }

  @Override
  public StructVector take(int[] rows, int count) {
    List<Vector> taken = fields.stream().map(field -> field.take(rows, count)).toList();
    return new StructVector(count, takeNulls(rows, count), taken);
  }

  @Override
  public long retainedBytes() {
    return nullBytes() + fields.stream().mapToLong(Vector::retainedBytes).sum();
  }
}
