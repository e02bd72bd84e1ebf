package dev.winnow.writer.batch;

import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.io.Serializable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Finds fields by id in batches of one schema. */
public record Columns(Schema schema) implements Serializable {
  /** The values of a top-level field, or of one nested in structs. */
  public Vector get(StructVector batch, int fieldId) {
    Vector found = find(schema.asStruct(), batch, fieldId);
    if (found == null) {
      throw new IllegalArgumentException("The rows being written have no field " + fieldId);
    }
    return found;
  }

  private static @Nullable Vector find(Types.StructType type, StructVector values, int fieldId) {
    for (int i = 0; i < type.fields().size(); i++) {
      Types.NestedField field = type.fields().get(i);
      Vector found = field.fieldId() == fieldId ? values.fields().get(i) : null;
      if (found == null && field.type().isStructType()) {
        found = find(field.type().asStructType(), (StructVector) values.fields().get(i), fieldId);
      }
      if (found != null) {
        return found;
      }
    }
    return null;
  }
}
