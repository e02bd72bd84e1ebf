package dev.winnow.spark.catalyst.write;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.vector.VectorBuilder;
import dev.winnow.spark.vector.LongForm;
import dev.winnow.spark.vector.RowAppender;
import java.nio.ByteBuffer;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;

/**
 * Copies values of one Spark type from column vectors into a {@link VectorBuilder}. It makes no
 * object for a value: each new UTF8String costs memory fences for its volatile fields.
 */
public final class ColumnAppender {
  /** Copies a range of rows, and returns about how many bytes they take. */
  private interface Copier {
    long copy(WritableColumnVector source, int from, int to);
  }

  /** Copies a value that is not null. */
  private interface ValueCopier {
    long copy(WritableColumnVector source, int row);
  }

  private final DataType type;
  private final VectorBuilder target;
  private final Copier copier;
  private final RowAppender anyVector;

  public ColumnAppender(DataType type, VectorBuilder target) {
    this.type = type;
    this.target = target;
    this.anyVector = new RowAppender(type, target);
    this.copier = copier();
  }

  /** Appends a range of rows, and returns about how many bytes they take. */
  public long append(ColumnVector source, int from, int to) {
    return source instanceof WritableColumnVector own
        ? copier.copy(own, from, to)
        : appendAsRows(source, from, to);
  }

  private long appendAsRows(ColumnVector source, int from, int to) {
    long before = target.usedBytes();
    ColumnarArray values = new ColumnarArray(source, 0, to);
    for (int row = from; row < to; row++) {
      anyVector.append(values, row);
    }
    return target.usedBytes() - before;
  }

  private Copier copier() {
    if (type instanceof NullType || type instanceof UserDefinedType) {
      return this::appendAsRows;
    } else if (target instanceof VectorBuilder.Longs longs) {
      LongForm form = formInVectors(type);
      return (source, from, to) -> copyLongs(form, source, from, to, longs);
    } else if (type instanceof StringType || type instanceof BinaryType) {
      return (source, from, to) -> copyBytes(source, from, to, (VectorBuilder.Bytes) target);
    } else if (type instanceof StructType struct) {
      return eachValue(structs(struct, (VectorBuilder.Structs) target));
    } else if (type instanceof ArrayType array) {
      return eachValue(arrays(array, (VectorBuilder.Lists) target));
    } else if (type instanceof MapType map) {
      return eachValue(maps(map, (VectorBuilder.Lists) target));
    }
    return this::appendAsRows;
  }

  private static LongForm formInVectors(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_INT_DIGITS() ? LongForm.INT : LongForm.LONG;
    }
    return LongForm.of(type);
  }

  private static long copyLongs(
      LongForm form, WritableColumnVector source, int from, int to, VectorBuilder.Longs target) {
    for (int row = from; row < to; row++) {
      if (source.isNullAt(row)) {
        target.appendNull();
      } else {
        target.append(
            switch (form) {
              case BOOLEAN -> source.getBoolean(row) ? 1 : 0;
              case BYTE -> source.getByte(row);
              case SHORT -> source.getShort(row);
              case INT -> source.getInt(row);
              case LONG, DECIMAL -> source.getLong(row);
              case FLOAT -> SortableDouble.encode(source.getFloat(row));
              case DOUBLE -> SortableDouble.encode(source.getDouble(row));
            });
      }
    }
    return (long) Long.BYTES * (to - from);
  }

  private static long copyBytes(
      WritableColumnVector source, int from, int to, VectorBuilder.Bytes target) {
    long before = target.usedBytes();
    for (int row = from; row < to; row++) {
      if (source.isNullAt(row)) {
        target.appendNull();
      } else if (source.hasDictionary()) {
        byte[] value = source.getBinary(row);
        target.append(value, 0, value.length);
      } else {
        ByteBuffer value =
            source
                .arrayData()
                .getByteBuffer(source.getArrayOffset(row), source.getArrayLength(row));
        target.append(value.array(), value.position(), value.remaining());
      }
    }
    return target.usedBytes() - before;
  }

  private Copier eachValue(ValueCopier values) {
    return (source, from, to) -> {
      long bytes = (long) Long.BYTES * (to - from);
      for (int row = from; row < to; row++) {
        if (source.isNullAt(row)) {
          target.appendNull();
        } else {
          bytes += values.copy(source, row);
        }
      }
      return bytes;
    };
  }

  private static ValueCopier structs(StructType type, VectorBuilder.Structs target) {
    ColumnAppender[] fields = new ColumnAppender[type.size()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = new ColumnAppender(type.fields()[i].dataType(), target.fields().get(i));
    }
    return (source, row) -> {
      long bytes = 0;
      for (int i = 0; i < fields.length; i++) {
        bytes += fields[i].copier.copy(source.getChild(i), row, row + 1);
      }
      target.endStruct();
      return bytes;
    };
  }

  private static ValueCopier arrays(ArrayType type, VectorBuilder.Lists target) {
    ColumnAppender elements = new ColumnAppender(type.elementType(), target.elements());
    return (source, row) -> {
      int first = source.getArrayOffset(row);
      long bytes =
          elements.copier.copy(source.arrayData(), first, first + source.getArrayLength(row));
      target.endList();
      return bytes;
    };
  }

  private static ValueCopier maps(MapType type, VectorBuilder.Lists target) {
    // A map's vector has its keys and its values as the two children, like a struct.
    ValueCopier entries =
        structs(
            new StructType().add("key", type.keyType()).add("value", type.valueType()),
            (VectorBuilder.Structs) target.elements());
    return (source, row) -> {
      long bytes = 0;
      int first = source.getArrayOffset(row);
      for (int entry = first; entry < first + source.getArrayLength(row); entry++) {
        bytes += entries.copy(source, entry);
      }
      target.endList();
      return bytes;
    };
  }
}
