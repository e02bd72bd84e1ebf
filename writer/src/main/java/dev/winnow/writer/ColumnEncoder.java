package dev.winnow.writer;

import dev.winnow.format.table.TableSettings;
import dev.winnow.format.vector.Dictionaries;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.writer.batch.RowSizes;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Gives a sorted dictionary to each atomic field, at any depth, whose setting asks for one. */
record ColumnEncoder(TableSettings settings) {
  /** A reader needs a whole dictionary for any one value, so an automatic one stays small. */
  private static final int MAX_AUTOMATIC_VALUES = 1 << 18;

  private static final long MAX_AUTOMATIC_BYTES = 8 << 20;

  /** How often values must repeat, on average, for their codes to be the smaller form. */
  private static final int MIN_REPEATS = 2;

  /** Numbers within 32 bits of each other compress nearly as well without codes. */
  private static final int MIN_REPEATS_OF_NARROW_LONGS = 4;

  Vector encode(Types.NestedField field, Vector values) {
    Type type = field.type();
    if (type.isStructType()) {
      return encodeFields(type, (StructVector) values);
    } else if (values instanceof ListVector lists) {
      Vector elements =
          type.isMapType()
              ? encodeFields(type, (StructVector) lists.elements())
              : encode(type.asListType().fields().get(0), lists.elements());
      return new ListVector(lists.size(), lists.nulls(), lists.offsets(), elements);
    } else if (!type.isPrimitiveType() || type.typeId() == Type.TypeID.BOOLEAN) {
      return values;
    }
    Vector coded =
        switch (settings.dictionary(field.fieldId())) {
          case ON -> Dictionaries.encode(values);
          case AUTO -> encodeIfItPays(values.flatten());
          case OFF -> null;
        };
    return coded != null ? coded : values.flatten();
  }

  private Vector encodeFields(Type type, StructVector values) {
    List<Types.NestedField> fields = type.asNestedType().fields();
    List<Vector> encoded =
        IntStream.range(0, fields.size())
            .mapToObj(i -> encode(fields.get(i), values.fields().get(i)))
            .toList();
    return new StructVector(values.size(), values.nulls(), encoded);
  }

  private static @Nullable Vector encodeIfItPays(Vector values) {
    if (Dictionaries.looksUnique(values)) {
      return null;
    }
    int present = values.size() - values.nullCount();
    DictionaryVector coded =
        Dictionaries.encode(values, Math.min(MAX_AUTOMATIC_VALUES, present / MIN_REPEATS));
    if (coded == null || RowSizes.total(coded.dictionary()) > MAX_AUTOMATIC_BYTES) {
      return null;
    }
    if (coded.dictionary() instanceof LongVector sorted
        && sorted.size() > present / MIN_REPEATS_OF_NARROW_LONGS) {
      long range = sorted.values()[sorted.size() - 1] - sorted.values()[0];
      return range >>> Integer.SIZE == 0 ? null : coded;
    }
    return coded;
  }
}
