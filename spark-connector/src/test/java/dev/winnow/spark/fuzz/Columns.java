package dev.winnow.spark.fuzz;

import dev.winnow.format.io.Storage;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** The rows that the seeds hold. */
final class Columns {
  static final int ROWS = 200;
  static final Storage STORAGE = Storage.withSettings(Map.of());
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "number", Types.LongType.get()),
          Types.NestedField.optional(2, "text", Types.StringType.get()),
          Types.NestedField.optional(3, "flag", Types.BooleanType.get()),
          Types.NestedField.optional(4, "price", Types.DecimalType.of(20, 2)),
          Types.NestedField.optional(5, "ratio", Types.DoubleType.get()),
          Types.NestedField.optional(
              6, "list", Types.ListType.ofOptional(7, Types.IntegerType.get())));

  private Columns() {}

  static String text(int row) {
    return "word" + row % 9 + " and more";
  }

  /** The values of a field. */
  static Vector vector(int fieldId) {
    VectorBuilder out = VectorBuilder.of(SCHEMA.findType(fieldId));
    for (int row = 0; row < ROWS; row++) {
      if (fieldId > 1 && row % 7 == 0) {
        out.appendNull();
      } else if (out instanceof VectorBuilder.Lists lists) {
        IntStream.range(0, row % 3).forEach(i -> lists.elements().appendValue(Value.of(i)));
        lists.endList();
      } else {
        Object value =
            List.of(
                    1000L + row,
                    text(row),
                    row % 2 == 0,
                    BigDecimal.valueOf(row % 5, 2),
                    row % 4 / 2.0)
                .get(fieldId - 1);
        out.appendValue(IcebergValues.fromJava(SCHEMA.findType(fieldId), value));
      }
    }
    return out.build();
  }
}
