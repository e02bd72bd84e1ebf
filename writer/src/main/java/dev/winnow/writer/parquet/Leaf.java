package dev.winnow.writer.parquet;

import dev.winnow.format.vector.Vector;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.parquet.format.SchemaElement;

/**
 * One Parquet column.
 *
 * @param names its path in the Parquet schema
 * @param steps the vectors from a top-level column down to the values
 */
record Leaf(SchemaElement element, Type type, List<String> names, List<Step> steps) {
  /** A struct, a list or the values, and whether the schema lets it be null. */
  record Step(Vector vector, boolean optional, boolean isList) {}

  Vector values() {
    return steps.get(steps.size() - 1).vector();
  }

  int maxRepetition() {
    return (int) steps.stream().filter(Step::isList).count();
  }

  int maxDefinition() {
    return maxRepetition() + (int) steps.stream().filter(Step::optional).count();
  }

  /** The bytes of a PLAIN value, or of the length in front of it. */
  int width() {
    return switch (element.getType()) {
      case BOOLEAN -> 1;
      case INT32, FLOAT, BYTE_ARRAY -> Integer.BYTES;
      case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
      default -> Long.BYTES;
    };
  }
}
