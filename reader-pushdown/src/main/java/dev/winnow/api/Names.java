package dev.winnow.api;

import dev.winnow.format.filter.Term;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Finds columns by the names that callers give. */
final class Names {
  private static final int LISTED = 30;

  private Names() {}

  /** A column or a field of a struct, in any letter case. */
  static Term.Column column(Schema schema, String name) {
    Types.NestedField exact = schema.findField(name);
    Types.NestedField field = exact != null ? exact : schema.caseInsensitiveFindField(name);
    if (field == null) {
      throw unknown(name, schema.columns().stream().map(Types.NestedField::name).toList());
    }
    if (schema.accessorForField(field.fieldId()) == null) {
      throw new IllegalArgumentException(
          "\""
              + name
              + "\" lies inside an array or map; name a column that has one value in each row");
    }
    return Term.Column.of(schema, field.fieldId());
  }

  static IllegalArgumentException unknown(String name, List<String> known) {
    return new IllegalArgumentException(
        "There is no column \"%s\"; choose among %s%s"
            .formatted(
                name,
                String.join(", ", known.subList(0, Math.min(LISTED, known.size()))),
                known.size() > LISTED ? " and " + (known.size() - LISTED) + " more" : ""));
  }
}
