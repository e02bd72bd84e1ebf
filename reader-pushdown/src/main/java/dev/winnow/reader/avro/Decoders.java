package dev.winnow.reader.avro;

import dev.winnow.format.avro.AvroField;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Matches wanted fields to stored ones by id. */
final class Decoders {
  private Decoders() {}

  /** For a field that the file lacks. It consumes nothing. */
  static FieldDecoder absent(Types.NestedField wanted) {
    Object initial = wanted.initialDefault();
    Value value = initial == null ? null : IcebergValues.fromJava(wanted.type(), initial);
    return (input, out) -> out.appendValue(value);
  }

  /** For something inside a stored struct. It stops in the middle of the struct. */
  static FieldDecoder inside(AvroField struct, int place, FieldDecoder member) {
    return (input, out) -> {
      if (input.readIsNull(struct)) {
        out.appendNull();
        return;
      }
      for (int i = 0; i < place; i++) {
        input.skip(struct.children().get(i));
      }
      member.decode(input, out);
    };
  }

  /** For a stored field, pruned and widened to a type. It consumes the whole value. */
  static FieldDecoder of(AvroField stored, Type wanted) {
    if (stored.encoding() == AvroField.Encoding.NOTHING) {
      return (input, out) -> out.appendNull();
    }
    FieldDecoder present =
        switch (stored.encoding()) {
          case RECORD -> ofRecord(stored, wanted);
          case ARRAY -> ofArray(stored, wanted);
          default -> AtomicDecoders.of(stored, wanted);
        };
    if (!stored.isUnion()) {
      return present;
    }
    return (input, out) -> {
      if (input.readIsNull(stored)) {
        out.appendNull();
      } else {
        present.decode(input, out);
      }
    };
  }

  private static FieldDecoder ofArray(AvroField stored, Type wanted) {
    Type elementType =
        wanted.isMapType()
            ? Types.StructType.of(wanted.asMapType().fields())
            : wanted.asListType().elementType();
    FieldDecoder element = of(stored.children().get(0), elementType);
    return (input, out) -> {
      VectorBuilder.Lists lists = (VectorBuilder.Lists) out;
      for (int count = input.readLength(); count > 0; count = input.readLength()) {
        for (int i = 0; i < count; i++) {
          element.decode(input, lists.elements());
        }
      }
      lists.endList();
    };
  }

  /** One step in reading a record: a field of the result, or one to pass over. */
  private record Step(FieldDecoder decoder, int target) {}

  private static FieldDecoder ofRecord(AvroField stored, Type wanted) {
    List<Step> steps =
        wanted.isVariantType()
            ? IntStream.range(0, 2)
                .mapToObj(i -> new Step(of(stored.children().get(i), Types.BinaryType.get()), i))
                .toList()
            : stepsOf(stored, wanted.asStructType().fields());
    return (input, out) -> {
      VectorBuilder.Structs structs = (VectorBuilder.Structs) out;
      for (Step step : steps) {
        step.decoder().decode(input, step.target() < 0 ? out : structs.fields().get(step.target()));
      }
      structs.endStruct();
    };
  }

  private static List<Step> stepsOf(AvroField stored, List<Types.NestedField> wanted) {
    Map<Integer, Integer> targets = new HashMap<>();
    for (int i = 0; i < wanted.size(); i++) {
      targets.put(wanted.get(i).fieldId(), i);
    }
    List<Step> steps = new ArrayList<>();
    for (AvroField field : stored.children()) {
      Integer target = targets.remove(field.id());
      steps.add(
          target == null
              ? new Step((input, out) -> input.skip(field), -1)
              : new Step(of(field, wanted.get(target).type()), target));
    }
    targets.values().forEach(target -> steps.add(new Step(absent(wanted.get(target)), target)));
    return steps;
  }
}
