package dev.winnow.spark.vector;

import dev.winnow.format.value.SortableDouble;
import dev.winnow.format.value.ValueKind;
import dev.winnow.format.vector.BytesVector;
import dev.winnow.format.vector.DictionaryVector;
import dev.winnow.format.vector.ListVector;
import dev.winnow.format.vector.LongVector;
import dev.winnow.format.vector.StructVector;
import dev.winnow.format.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Shows a {@link Vector} to Spark without copying it. One class serves every type, so that the
 * calls in Spark's generated loops have a single target and are inlined.
 */
public final class VectorColumn extends ColumnVector {
  private static final long[] NO_LONGS = {};
  private static final int[] NO_INTS = {};

  /** A larger dictionary's strings would not stay in the processor's cache. */
  private static final int MAX_SHARED_TEXTS = 1 << 14;

  private final VectorColumn[] children;
  private @Nullable Vector shown;
  private boolean @Nullable [] nulls;
  private int @Nullable [] codes;
  private long[] longs = NO_LONGS;
  private byte[] data = {};
  private int[] starts = NO_INTS;
  private int[] lengths = NO_INTS;

  /** By code, made on demand: a new UTF8String costs memory fences for its volatile fields. */
  private @Nullable UTF8String @Nullable [] texts;

  private @Nullable BytesVector textDictionary;

  public VectorColumn(DataType dataType) {
    super(dataType);
    this.children = childTypes(type).map(VectorColumn::new).toArray(VectorColumn[]::new);
  }

  private static Stream<DataType> childTypes(DataType type) {
    if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType);
    } else if (type instanceof ArrayType array) {
      return Stream.of(array.elementType());
    } else if (type instanceof MapType map) {
      return Stream.of(map.keyType(), map.valueType());
    }
    return type instanceof VariantType
        ? Stream.of(DataTypes.BinaryType, DataTypes.BinaryType)
        : Stream.empty();
  }

  /** Shows another vector from now on. */
  public void show(Vector vector) {
    shown = vector;
    nulls = vector.nulls();
    codes = vector instanceof DictionaryVector coded ? coded.codes() : null;
    Vector values = vector instanceof DictionaryVector coded ? coded.dictionary() : vector;
    if (values instanceof LongVector numbers) {
      longs = numbers.values();
    } else if (values instanceof BytesVector bytes) {
      data = bytes.data();
      starts = bytes.starts();
      lengths = bytes.lengths();
      shareTexts(codes != null && bytes.size() <= MAX_SHARED_TEXTS ? bytes : null);
    } else if (values instanceof ListVector lists) {
      starts = lists.offsets();
      showChildren(
          type instanceof MapType
              ? ((StructVector) lists.elements()).fields()
              : List.of(lists.elements()));
    } else {
      List<Vector> fields = ((StructVector) values).fields();
      // Spark puts a variant's value before its metadata.
      showChildren(type instanceof VariantType ? List.of(fields.get(1), fields.get(0)) : fields);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void shareTexts(@Nullable BytesVector dictionary) {
    if (dictionary != textDictionary) {
      textDictionary = dictionary;
      texts = dictionary == null ? null : new UTF8String[dictionary.size()];
    }
  }

  private void showChildren(List<Vector> vectors) {
    for (int i = 0; i < children.length; i++) {
      children[i].show(vectors.get(i));
    }
  }

  private int at(int row) {
    return codes == null ? row : codes[row];
  }

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return shown == null ? 0 : shown.nullCount();
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != null && nulls[row];
  }

  @Override
  public boolean getBoolean(int row) {
    return longs[at(row)] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) longs[at(row)];
  }

  @Override
  public short getShort(int row) {
    return (short) longs[at(row)];
  }

  @Override
  public int getInt(int row) {
    return (int) longs[at(row)];
  }

  @Override
  public long getLong(int row) {
    return longs[at(row)];
  }

  @Override
  public float getFloat(int row) {
    return (float) getDouble(row);
  }

  @Override
  public double getDouble(int row) {
    return SortableDouble.decode(longs[at(row)]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    return precision <= ValueKind.LONG_DECIMAL_DIGITS
        ? Decimal.createUnsafe(longs[at(row)], precision, scale)
        : SparkValues.wideDecimal(data, starts[at(row)], precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int at = at(row);
    UTF8String text = texts == null ? null : texts[at];
    if (text == null) {
      text = UTF8String.fromBytes(data, starts[at], lengths[at]);
      if (texts != null) {
        texts[at] = text;
      }
    }
    return text;
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    int at = at(row);
    return isNullAt(row) ? null : Arrays.copyOfRange(data, starts[at], starts[at] + lengths[at]);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], starts[row], starts[row + 1] - starts[row]);
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(children[0], children[1], starts[row], starts[row + 1] - starts[row]);
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public void close() {}
}
