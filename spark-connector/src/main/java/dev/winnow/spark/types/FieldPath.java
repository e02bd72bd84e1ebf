package dev.winnow.spark.types;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;

/** The way from a table's column down to one of its fields. */
public final class FieldPath {
  private FieldPath() {}

  /** The column's id comes first, and the field's own last. */
  public static List<Integer> ids(Schema schema, int fieldId) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    Deque<Integer> path = new ArrayDeque<>();
    for (Integer id = fieldId; id != null; id = parents.get(id)) {
      path.addFirst(id);
    }
    return List.copyOf(path);
  }
}
