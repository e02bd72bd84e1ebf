package dev.winnow.writer.key;

import dev.winnow.format.filter.Term;
import dev.winnow.format.key.Keys;
import dev.winnow.format.key.PrimaryKey;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.vector.Vector;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** A write would leave two rows with one key, or would drop one unasked. Nothing was committed. */
public final class DuplicateKeyException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int MAX_SHOWN_CHARACTERS = 200;

  DuplicateKeyException(PrimaryKey key, Keys keys, int row, String problem) {
    super(
        "Duplicate primary key "
            + text(key, keys, row)
            + ": "
            + problem
            + ". Nothing was committed");
  }

  private static String text(PrimaryKey key, Keys keys, int row) {
    return IntStream.range(0, key.columns().size())
        .mapToObj(i -> text(key.columns().get(i), keys.columns().get(i), row))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String text(Term.Column column, Vector values, int row) {
    Type type = column.type();
    Object value = IcebergValues.toJava(type, Objects.requireNonNull(values.value(row)));
    String text = Transforms.identity().toHumanString(type, value);
    if (text.length() > MAX_SHOWN_CHARACTERS) {
      text = text.substring(0, MAX_SHOWN_CHARACTERS) + "...";
    }
    return column.name() + " = " + (type.typeId() == Type.TypeID.STRING ? "'" + text + "'" : text);
  }
}
