package dev.winnow.spark.vector;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.WideDecimal;
import dev.winnow.format.vector.VectorBuilder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Copies values of one Spark type from rows into a {@link VectorBuilder} of the stored type. */
public final class RowAppender {
  /** Copies a value that is not null. */
  private interface Copier {
    void copy(SpecializedGetters source, int ordinal);
  }

  private final VectorBuilder target;
  private final Copier copier;
  private final RowAppender[] fields;

  public RowAppender(DataType type, VectorBuilder target) {
    DataType stored = type instanceof UserDefinedType<?> custom ? custom.sqlType() : type;
    this.target = target;
    this.fields = new RowAppender[stored instanceof StructType struct ? struct.size() : 0];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = field(((StructType) stored).fields()[i].dataType(), target, i);
    }
    this.copier = copier(stored);
  }

  /** Appends one field of a row, or one element of an array. */
  public void append(SpecializedGetters source, int ordinal) {
    if (source.isNullAt(ordinal)) {
      target.appendNull();
    } else {
      copier.copy(source, ordinal);
    }
  }

  /** Appends a whole row, if this appender's type is a struct. */
  public void appendStruct(InternalRow row) {
    for (int i = 0; i < fields.length; i++) {
      fields[i].append(row, i);
    }
    ((VectorBuilder.Structs) target).endStruct();
  }

  private Copier copier(DataType type) {
    if (type instanceof NullType) {
      return (source, i) -> target.appendNull();
    } else if (target instanceof VectorBuilder.Longs longs) {
      return longs(type, longs);
    } else if (target instanceof VectorBuilder.Bytes bytes) {
      return bytes(type, bytes);
    } else if (target instanceof VectorBuilder.Lists lists) {
      return type instanceof MapType map ? maps(map, lists) : arrays((ArrayType) type, lists);
    } else if (type instanceof VariantType) {
      return variants((VectorBuilder.Structs) target);
    }
    return (source, i) -> appendStruct(source.getStruct(i, fields.length));
  }

  private static Copier longs(DataType type, VectorBuilder.Longs target) {
    return switch (LongForm.of(type)) {
      case BOOLEAN -> (source, i) -> target.append(source.getBoolean(i) ? 1 : 0);
      case BYTE -> (source, i) -> target.append(source.getByte(i));
      case SHORT -> (source, i) -> target.append(source.getShort(i));
      case INT -> (source, i) -> target.append(source.getInt(i));
      case LONG -> (source, i) -> target.append(source.getLong(i));
      case FLOAT -> (source, i) -> target.append(SortableDouble.encode(source.getFloat(i)));
      case DOUBLE -> (source, i) -> target.append(SortableDouble.encode(source.getDouble(i)));
      case DECIMAL -> decimals((DecimalType) type, target);
    };
  }

  /** An UnsafeRow holds the unscaled value in place, which spares an object. */
  private static Copier decimals(DecimalType type, VectorBuilder.Longs target) {
    return (source, i) ->
        target.append(
            source instanceof UnsafeRow row
                ? row.getLong(i)
                : source.getDecimal(i, type.precision(), type.scale()).toUnscaledLong());
  }

  /** Avoids a new UTF8String where it can, since its volatile fields cost memory fences. */
  private static void copyText(SpecializedGetters source, int i, VectorBuilder.Bytes target) {
    if (source instanceof UnsafeRow row) {
      copyUnsafe(row.getBaseObject(), row.getBaseOffset(), row.getLong(i), target);
    } else if (source instanceof UnsafeArrayData array) {
      copyUnsafe(array.getBaseObject(), array.getBaseOffset(), array.getLong(i), target);
    } else {
      UTF8String text = source.getUTF8String(i);
      copyUnsafe(text.getBaseObject(), text.getBaseOffset(), text.numBytes(), target);
    }
  }

  private static void copyUnsafe(
      Object base, long baseOffset, long offsetAndSize, VectorBuilder.Bytes target) {
    int size = (int) offsetAndSize;
    long at = Platform.BYTE_ARRAY_OFFSET + (long) target.appendBlank(size);
    Platform.copyMemory(base, baseOffset + (offsetAndSize >> 32), target.data(), at, size);
  }

  private static Copier bytes(DataType type, VectorBuilder.Bytes target) {
    if (type instanceof StringType) {
      return (source, i) -> copyText(source, i, target);
    } else if (type instanceof BinaryType) {
      return (source, i) -> append(target, source.getBinary(i));
    } else if (type instanceof DecimalType decimal) {
      return (source, i) -> {
        var value = source.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal();
        append(target, WideDecimal.encode(value.setScale(decimal.scale()).unscaledValue()));
      };
    }
    throw unsupported(type);
  }

  private static Copier arrays(ArrayType type, VectorBuilder.Lists target) {
    RowAppender elements = new RowAppender(type.elementType(), target.elements());
    return (source, i) -> {
      ArrayData array = source.getArray(i);
      for (int element = 0; element < array.numElements(); element++) {
        elements.append(array, element);
      }
      target.endList();
    };
  }

  private static Copier maps(MapType type, VectorBuilder.Lists target) {
    RowAppender keys = field(type.keyType(), target.elements(), 0);
    RowAppender values = field(type.valueType(), target.elements(), 1);
    return (source, i) -> {
      MapData map = source.getMap(i);
      for (int entry = 0; entry < map.numElements(); entry++) {
        keys.append(map.keyArray(), entry);
        values.append(map.valueArray(), entry);
        ((VectorBuilder.Structs) target.elements()).endStruct();
      }
      target.endList();
    };
  }

  private static Copier variants(VectorBuilder.Structs target) {
    return (source, i) -> {
      VariantVal variant = source.getVariant(i);
      append((VectorBuilder.Bytes) target.fields().get(0), variant.getMetadata());
      append((VectorBuilder.Bytes) target.fields().get(1), variant.getValue());
      target.endStruct();
    };
  }

  private static RowAppender field(DataType type, VectorBuilder struct, int index) {
    return new RowAppender(type, ((VectorBuilder.Structs) struct).fields().get(index));
  }

  private static void append(VectorBuilder.Bytes target, byte[] value) {
    target.append(value, 0, value.length);
  }

  static IllegalArgumentException unsupported(DataType type) {
    return new IllegalArgumentException("Winnow cannot hold a value of type " + type.sql());
  }
}
