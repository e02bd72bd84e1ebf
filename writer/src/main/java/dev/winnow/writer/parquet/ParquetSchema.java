package dev.winnow.writer.parquet;

import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MapType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.VariantType;

/** The Parquet schema that Iceberg's specification gives a table, with the vector of each leaf. */
final class ParquetSchema {
  private final List<SchemaElement> elements = new ArrayList<>();
  private final List<Leaf> leaves = new ArrayList<>();

  /** The way from the root to a field. */
  private record Path(List<String> names, List<Leaf.Step> steps) {
    Path through(String name) {
      return new Path(Stream.concat(names.stream(), Stream.of(name)).toList(), steps);
    }

    Path into(SchemaElement element, Vector vector) {
      boolean optional = element.getRepetition_type() == FieldRepetitionType.OPTIONAL;
      Leaf.Step step = new Leaf.Step(vector, optional, vector instanceof ListVector);
      return new Path(names, Stream.concat(steps.stream(), Stream.of(step)).toList())
          .through(element.getName());
    }
  }

  ParquetSchema(Schema schema, List<Vector> columns) {
    SchemaElement root = new SchemaElement("table");
    elements.add(root);
    StructVector rows = new StructVector(columns.get(0).size(), null, columns);
    addFields(root, schema.columns(), rows, new Path(List.of(), List.of()));
  }

  List<SchemaElement> elements() {
    return elements;
  }

  List<Leaf> leaves() {
    return leaves;
  }

  /** Fields of unknown type are left out, but a group needs a column to record where it is null. */
  private void addFields(
      SchemaElement group, List<Types.NestedField> fields, StructVector structs, Path path) {
    int[] stored =
        IntStream.range(0, fields.size())
            .filter(i -> fields.get(i).type().typeId() != Type.TypeID.UNKNOWN)
            .toArray();
    group.setNum_children(Math.max(1, stored.length));
    for (int i : stored) {
      addField(fields.get(i), structs.fields().get(i), path);
    }
    if (stored.length == 0) {
      boolean[] nulls = new boolean[structs.size()];
      Arrays.fill(nulls, true);
      Vector nothing = new LongVector(nulls.length, nulls, new long[nulls.length]);
      add(element("_empty", FieldRepetitionType.OPTIONAL), Types.UnknownType.get(), nothing, path);
    }
  }

  private void addField(Types.NestedField field, Vector vector, Path parent) {
    FieldRepetitionType repetition =
        field.isOptional() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED;
    add(
        element(field.name(), repetition).setField_id(field.fieldId()),
        field.type(),
        vector,
        parent);
  }

  private void add(SchemaElement element, Type type, Vector vector, Path parent) {
    elements.add(element);
    // Parquet has no dictionary for booleans.
    Path path =
        parent.into(element, type.typeId() == Type.TypeID.BOOLEAN ? vector.flatten() : vector);
    switch (type.typeId()) {
      case STRUCT -> addFields(element, type.asStructType().fields(), (StructVector) vector, path);
      case VARIANT -> addVariant(element, (StructVector) vector, path);
      case LIST -> {
        element
            .setConverted_type(ConvertedType.LIST)
            .setLogicalType(LogicalType.LIST(new ListType()));
        addRepeated(element, "list", type, List.of(((ListVector) vector).elements()), path);
      }
      case MAP -> {
        element.setConverted_type(ConvertedType.MAP).setLogicalType(LogicalType.MAP(new MapType()));
        StructVector entries = (StructVector) ((ListVector) vector).elements();
        addRepeated(element, "key_value", type, entries.fields(), path);
      }
      default -> {
        AtomicTypes.describe(type, element);
        leaves.add(new Leaf(element, type, path.names(), path.steps()));
      }
    }
  }

  private void addRepeated(
      SchemaElement group, String name, Type type, List<Vector> parts, Path path) {
    group.setNum_children(1);
    elements.add(element(name, FieldRepetitionType.REPEATED).setNum_children(parts.size()));
    for (int i = 0; i < parts.size(); i++) {
      addField(type.asNestedType().fields().get(i), parts.get(i), path.through(name));
    }
  }

  private void addVariant(SchemaElement group, StructVector variants, Path path) {
    group.setNum_children(2);
    group.setLogicalType(LogicalType.VARIANT(new VariantType().setSpecification_version((byte) 1)));
    Type binary = Types.BinaryType.get();
    add(element("metadata", FieldRepetitionType.REQUIRED), binary, variants.fields().get(0), path);
    add(element("value", FieldRepetitionType.REQUIRED), binary, variants.fields().get(1), path);
  }

  private static SchemaElement element(String name, FieldRepetitionType repetition) {
    return new SchemaElement(name).setRepetition_type(repetition);
  }
}
