package dev.winnow.api;

import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The fields that some rows or structs share, and how their vectors become Java values. */
final class RowShape {
  private static final List<Types.NestedField> VARIANT_PARTS =
      List.of(
          Types.NestedField.required(-1, "metadata", Types.BinaryType.get()),
          Types.NestedField.required(-2, "value", Types.BinaryType.get()));

  private final List<String> names;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final List<Getter> getters;

  /** Makes the Java value of a row that is not null, in a vector that has no dictionary. */
  interface Getter {
    Object get(Vector values, int row);
  }

  RowShape(List<Types.NestedField> fields, Map<String, String> properties) {
    names = fields.stream().map(Types.NestedField::name).toList();
    getters = fields.stream().map(field -> getterOf(field, properties)).toList();
    for (int i = 0; i < names.size(); i++) {
      indexes.putIfAbsent(names.get(i).toLowerCase(Locale.ROOT), i);
      indexes.put(names.get(i), i);
    }
  }

  List<String> names() {
    return names;
  }

  int indexOf(String name) {
    Integer exact = indexes.get(name);
    Integer index = exact != null ? exact : indexes.get(name.toLowerCase(Locale.ROOT));
    if (index == null) {
      throw Names.unknown(name, names);
    }
    return index;
  }

  /** Takes a vector for each field, and ignores any further ones. */
  Row row(List<Vector> vectors, int row) {
    @Nullable Object[] values = new Object[getters.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueOf(getters.get(i), vectors.get(i), row);
    }
    return new Row(this, values);
  }

  private static @Nullable Object valueOf(Getter getter, Vector values, int row) {
    if (values.isNull(row)) {
      return null;
    }
    return values instanceof DictionaryVector coded
        ? getter.get(coded.dictionary(), coded.codes()[row])
        : getter.get(values, row);
  }

  private static Getter getterOf(Types.NestedField field, Map<String, String> properties) {
    Type type = field.type();
    if (type.isPrimitiveType()) {
      return JavaType.of(field, properties).getter(type);
    } else if (type.isStructType() || type.isVariantType()) {
      RowShape shape =
          new RowShape(
              type.isVariantType() ? VARIANT_PARTS : type.asStructType().fields(), properties);
      return (values, row) -> shape.row(((StructVector) values).fields(), row);
    }
    List<Getter> parts =
        type.asNestedType().fields().stream().map(part -> getterOf(part, properties)).toList();
    return type.isListType()
        ? (values, row) -> list(parts.get(0), (ListVector) values, row)
        : (values, row) -> map(parts.get(0), parts.get(1), (ListVector) values, row);
  }

  private static Object list(Getter element, ListVector lists, int row) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int i = lists.offsets()[row]; i < lists.offsets()[row + 1]; i++) {
      list.add(valueOf(element, lists.elements(), i));
    }
    return Collections.unmodifiableList(list);
  }

  private static Object map(Getter key, Getter value, ListVector maps, int row) {
    List<Vector> entries = ((StructVector) maps.elements()).fields();
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int i = maps.offsets()[row]; i < maps.offsets()[row + 1]; i++) {
      map.put(valueOf(key, entries.get(0), i), valueOf(value, entries.get(1), i));
    }
    return Collections.unmodifiableMap(map);
  }
}
