package dev.winnow.reader.parquet;

import dev.winnow.format.filter.Term;
import dev.winnow.format.io.ForeignColumns;
import dev.winnow.format.value.IcebergValues;
import dev.winnow.format.value.Value;
import dev.winnow.format.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Matches one wanted field to a file's fields by id, and so finds the leaves to read. */
final class ColumnBinder {
  private final FileInput input;
  private final Footer footer;
  private final List<LeafReader> leaves = new ArrayList<>();

  ColumnBinder(FileInput input, Footer footer) {
    this.input = input;
    this.footer = footer;
  }

  ColumnReader bind(Term.Column column) {
    return new ColumnReader(input, column.type(), shapeOf(column), leaves);
  }

  private Shape shapeOf(Term.Column column) {
    Types.NestedField wanted = column.field();
    FileField stored = footer.field(wanted.fieldId());
    Integer structId = column.structId();
    if (stored != null || structId == null) {
      return shapeOf(wanted, stored, 0);
    }
    FileField struct = footer.field(structId);
    return struct == null
        ? new Shape.Absent(wanted.type(), null)
        : new Shape.Member(structOf(List.of(wanted), struct));
  }

  private Shape shapeOf(Types.NestedField wanted, @Nullable FileField stored, int repetition) {
    Type type = wanted.type();
    if (stored == null || stored.isAlwaysNull() || type.typeId() == Type.TypeID.UNKNOWN) {
      return new Shape.Absent(type, stored == null ? valueOfAbsent(wanted) : null);
    }
    if (stored.isLeaf() != type.isPrimitiveType() || stored.repetition() != repetition) {
      throw mismatch(wanted);
    }
    return switch (type.typeId()) {
      case STRUCT -> structOf(type.asStructType().fields(), stored);
      case LIST, MAP -> repeatedOf(wanted, stored);
      case VARIANT -> variantOf(wanted, stored);
      default -> atomicOf(wanted, type, stored);
    };
  }

  private @Nullable Value valueOfAbsent(Types.NestedField wanted) {
    ForeignColumns foreign = input.file().foreign();
    Value partition = foreign == null ? null : foreign.partition().get(wanted.fieldId());
    Object initial = wanted.initialDefault();
    return partition != null || initial == null
        ? partition
        : IcebergValues.fromJava(wanted.type(), initial);
  }

  private Shape atomicOf(Types.NestedField wanted, Type type, FileField stored) {
    UnaryOperator<Vector> conversion = Conversions.between(stored.element(), type);
    if (conversion == null) {
      throw mismatch(wanted);
    }
    leaves.add(new LeafReader(input, stored, footer.chunks(stored), type, conversion));
    return new Shape.Stored(leaves.size() - 1);
  }

  private Shape structOf(List<Types.NestedField> wanted, FileField group) {
    int firstLeaf = leaves.size();
    List<Shape> fields = new ArrayList<>();
    for (Types.NestedField field : wanted) {
      fields.add(shapeOf(field, footer.field(field.fieldId()), group.repetition()));
    }
    return new Shape.Struct(group, levelsBelow(group, firstLeaf), fields);
  }

  /** In older layouts of a list, the repeated field is itself the element. */
  private Shape repeatedOf(Types.NestedField wanted, FileField group) {
    FileField repeated = group.children().get(0);
    if (!repeated.isRepeated()) {
      throw mismatch(wanted);
    }
    int firstLeaf = leaves.size();
    List<Types.NestedField> parts = wanted.type().asNestedType().fields();
    Shape elements;
    if (wanted.type().isMapType()) {
      elements = structOf(parts, repeated);
    } else {
      Types.NestedField element = parts.get(0);
      boolean isElement = repeated.hasId(element.fieldId()) || repeated.children().size() != 1;
      FileField stored = isElement ? repeated : repeated.children().get(0);
      elements = shapeOf(element, stored, repeated.repetition());
    }
    return new Shape.Repeated(group, levelsBelow(group, firstLeaf), elements);
  }

  private Shape variantOf(Types.NestedField wanted, FileField group) {
    if (group.child("typed_value") != null) {
      throw input.unsupported(
          "variant column \"" + wanted.name() + "\" is shredded; write it without shredding");
    }
    int firstLeaf = leaves.size();
    List<Shape> parts = new ArrayList<>();
    for (String name : List.of("metadata", "value")) {
      FileField part = group.child(name);
      if (part == null || !part.isLeaf()) {
        throw mismatch(wanted);
      }
      parts.add(atomicOf(wanted, Types.BinaryType.get(), part));
    }
    return new Shape.Struct(group, levelsBelow(group, firstLeaf), parts);
  }

  /** Any leaf below a group tells its shape. If none is wanted, one is read for that alone. */
  private Levels levelsBelow(FileField group, int firstLeaf) {
    if (leaves.size() == firstLeaf) {
      FileField leaf = group;
      while (!leaf.isLeaf()) {
        leaf = leaf.children().get(0);
      }
      Type unconverted = Types.UnknownType.get();
      leaves.add(
          new LeafReader(input, leaf, footer.chunks(leaf), unconverted, UnaryOperator.identity()));
    }
    return leaves.get(firstLeaf).keepLevels();
  }

  private UnsupportedOperationException mismatch(Types.NestedField wanted) {
    return input.unsupported(
        "it does not hold column \"" + wanted.name() + "\" in a form of " + wanted.type());
  }
}
