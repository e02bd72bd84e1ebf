package dev.winnow.reader.parquet;

import dev.winnow.format.value.Value;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import dev.winnow.format.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** How a field's vector is put together from the vectors and levels of a column's leaves. */
sealed interface Shape {
  /** A vector of {@code size} values, of which those in a null struct are marked. */
  Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls);

  /** An atomic field that the file has. */
  record Stored(int leaf) implements Shape {
    @Override
    public Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls) {
      Vector values = leaves.get(leaf);
      if (values.size() != size) {
        throw new IllegalStateException("the columns of a nested field differ in length");
      }
      return values;
    }
  }

  /** A field that the file lacks, and that has one value in all its rows. */
  record Absent(Type type, @Nullable Value value) implements Shape {
    @Override
    public Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls) {
      VectorBuilder one = VectorBuilder.of(type);

      if (value == null) {
        one.appendNull();
        return one.build().take(new int[size], size);
      }
      one.appendValue(value);
      return new DictionaryVector(size, parentNulls, new int[size], one.build()).flatten();
    }
  }

  /** A struct, a variant or the entries of a map. */
  record Struct(FileField group, Levels levels, List<Shape> fields) implements Shape {
    @Override
    public Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls) {
      boolean[] nulls = levels.nullsOf(group, size);
      List<Vector> vectors = new ArrayList<>(fields.size());
      for (Shape field : fields) {
        vectors.add(field.assemble(leaves, size, nulls));
      }
      return new StructVector(size, nulls, vectors);
    }
  }

  /** The only field of a struct, without the struct. */
  record Member(Shape struct) implements Shape {
    @Override
    public Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls) {
      return ((StructVector) struct.assemble(leaves, size, parentNulls)).fields().get(0);
    }
  }

  /** A list or a map. */
  record Repeated(FileField group, Levels levels, Shape elements) implements Shape {
    @Override
    public Vector assemble(List<Vector> leaves, int size, boolean @Nullable [] parentNulls) {
      int[] offsets = levels.offsetsOf(group, size);
      return new ListVector(
          size,
          levels.nullsOf(group, size),
          offsets,
          elements.assemble(leaves, offsets[size], null));
    }
  }
}
