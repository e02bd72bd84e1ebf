package dev.winnow.format.avro;

import dev.winnow.format.io.SharedCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The fields of a row file. Files that were written with one schema share an instance. */
public final class RowSchema {
  private static final int HEAP_BYTES_A_CHARACTER = 6;

  private record Key(String json) {}

  private final AvroField row;
  private final Map<Integer, List<Integer>> paths = new HashMap<>();

  private RowSchema(Schema schema) {
    row = AvroField.rowOf(schema);
    addPaths(row, List.of());
  }

  static RowSchema parse(String json) {
    return SharedCache.get(
        new Key(json),
        () -> new RowSchema(SchemaParser.fromJson(json)),
        schema -> (long) HEAP_BYTES_A_CHARACTER * json.length());
  }

  private void addPaths(AvroField struct, List<Integer> path) {
    for (int i = 0; i < struct.children().size(); i++) {
      AvroField field = struct.children().get(i);
      List<Integer> longer = Stream.concat(path.stream(), Stream.of(i)).toList();
      paths.put(field.id(), longer);
      if (field.type().isStructType()) {
        addPaths(field, longer);
      }
    }
  }

  public AvroField row() {
    return row;
  }

  /** The places of a field and of the structs around it, outermost first; null if it is absent. */
  public @Nullable List<Integer> pathOf(int fieldId) {
    return paths.get(fieldId);
  }

  /** The schema for other engines. */
  static String avroJson(Schema schema) {
    return AvroSchemaUtil.convert(withAvroNames(schema.asStruct()).asStructType(), "row")
        .toString();
  }

  /** Iceberg's own escapes can give two fields one name, such as those named 1 and _1. */
  private static Type withAvroNames(Type type) {
    if (type instanceof Types.ListType list) {
      Type element = withAvroNames(list.elementType());
      return list.isElementOptional()
          ? Types.ListType.ofOptional(list.elementId(), element)
          : Types.ListType.ofRequired(list.elementId(), element);
    } else if (type instanceof Types.MapType map) {
      Type key = withAvroNames(map.keyType());
      Type value = withAvroNames(map.valueType());
      return map.isValueOptional()
          ? Types.MapType.ofOptional(map.keyId(), map.valueId(), key, value)
          : Types.MapType.ofRequired(map.keyId(), map.valueId(), key, value);
    } else if (type instanceof Types.StructType struct) {
      Set<String> taken = new HashSet<>();
      List<Types.NestedField> fields = new ArrayList<>();
      for (Types.NestedField field : struct.fields()) {
        String name =
            field.name().isEmpty() ? "_" : AvroSchemaUtil.makeCompatibleName(field.name());
        while (!taken.add(name)) {
          name += "_";
        }
        fields.add(
            Types.NestedField.from(field)
                .withName(name)
                .ofType(withAvroNames(field.type()))
                .build());
      }
      return Types.StructType.of(fields);
    }
    return type;
  }
}
